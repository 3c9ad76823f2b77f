package kernel

// Softmax turns each row of x, of width values, from scores into probabilities.
func Softmax(x []float32, width int) {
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
	// For a few values the vector form takes longer to start than this to finish.
	if width <= 4 {
		expScalar(x, x)
	} else {
		exp(x, x)
	}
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
