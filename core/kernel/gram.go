package kernel

var gram = gramScalar

// Gram sets the upper triangle of dst, which comes from NewMatrix, to that of x·xᵀ.
// It may change the rest too.
func Gram(dst, x Matrix) {
	mustMatch(dst.rows, x.rows)
	mustMatch(dst.cols, x.rows)
	if !dst.padded || x.colStep != 1 {
		panic("kernel: Gram needs a padded destination, and takes no transpose")
	}
	gram(dst, x)
}

func gramScalar(dst, x Matrix) {
	for i := range x.rows {
		for j := i; j < x.rows; j++ {
			dst.Row(i)[j] = dotScalar(x.Row(i), x.Row(j))
		}
	}
}
