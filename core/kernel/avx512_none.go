//go:build !(go1.27 && goexperiment.simd && amd64)

package kernel

const avx512 = false

func runLinks(*link, int, *float32, *float32, bool) bool { panic("kernel: no AVX-512") }
func softmax16([]float32) bool                           { panic("kernel: no AVX-512") }
