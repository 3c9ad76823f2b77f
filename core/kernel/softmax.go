package kernel

const (
	// fewClasses is the most for which the vector form of Exp takes longer to start
	// than the scalar form to finish.
	fewClasses = 6
	// softmaxReach bounds the scores that need not be measured from the highest: the
	// ratio of any two of their exponentials is a normal float.
	softmaxReach = 40
)

// Softmax turns each row of x, of width values, from scores into probabilities.
func Softmax(x []float32, width int) {
	oneVector := vectorized && avx512 && width <= lanes16
	if !oneVector && width > fewClasses {
		softmaxRows(x, width)
		return
	}
	for ; len(x) > 0; x = x[width:] {
		row, done := x[:width], false
		if oneVector {
			done = softmax16(row)
		} else {
			done = softmaxFromFirst(row)
		}
		if !done {
			softmaxRows(row, width)
		}
	}
}

// softmaxFromFirst measures the scores from the first, which saves finding the
// highest and one exponential. It declines if they are too far apart for that.
func softmaxFromFirst(row []float32) bool {
	var powers [fewClasses]float32
	first, others, total := row[0], row[1:], float32(1)
	for i, v := range others {
		if v -= first; !(v*v <= softmaxReach*softmaxReach) {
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
