package kernel

// fewClasses is the most for which the vector form of Exp takes longer to start
// than the scalar form to finish.
const fewClasses = 6

// Softmax turns each row of x, of width values, from scores into probabilities.
func Softmax(x []float32, width int) {
	if width > fewClasses {
		softmaxRows(x, width)
		return
	}
	for ; len(x) > 0; x = x[width:] {
		if row := x[:width]; !softmaxFromFirst(row) {
			softmaxRows(row, width)
		}
	}
}

// softmaxFromFirst measures the scores from the first, which saves finding the
// highest and one exponential. It declines if they are too far apart for that.
func softmaxFromFirst(row []float32) bool {
	const reach = 30
	var powers [fewClasses]float32
	first, others, total := row[0], row[1:], float32(1)
	for i, v := range others {
		if v -= first; !(v*v <= reach*reach) {
			return false
		}
		powers[i] = expWithin(v)
		total += powers[i]
	}
	row[0] = 1 / total
	for i := range others {
		others[i] = powers[i] / total
	}
	return true
}

func softmaxRows(x []float32, width int) {
	for rows := x; len(rows) > 0; rows = rows[width:] {
		row := rows[:width]
		top := row[0]
		for _, v := range row[1:] {
			top = max(top, v)
		}
		for i := range row {
			row[i] -= top
		}
	}
	exp(x, x)
	for rows := x; len(rows) > 0; rows = rows[width:] {
		row := rows[:width]
		var total float32
		for _, v := range row {
			total += v
		}
		for i := range row {
			row[i] /= total
		}
	}
}
