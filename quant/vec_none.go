//go:build !(go1.27 && goexperiment.simd && (amd64 || arm64))

package quant

func vectorKernel() *kernel { return nil }
