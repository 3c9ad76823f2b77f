package kernel

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// atPageEnd copies x to just before a page that cannot be read or written.
func atPageEnd(t *testing.T, x []float32) []float32 {
	page := os.Getpagesize()
	size := roundUp(4*len(x), page)
	memory, err := syscall.Mmap(-1, 0, size+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	if err := syscall.Mprotect(memory[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	placed := unsafe.Slice((*float32)(unsafe.Pointer(&memory[size-4*len(x)])), len(x))
	copy(placed, x)
	return placed
}

// Fences cannot catch a read whose extra values are masked off, but a page can.
func TestKernelsStopAtAPageEnd(t *testing.T) {
	run := func(place func([]float32) []float32, n int) []float32 {
		x, y := place(noise(1, n)), place(noise(2, n))
		Axpy(y, Dot(x, y), x)
		Sigmoid.Apply(y)
		Log(y, y)
		LeakyReLU(0.1).Apply(y)
		Exp(y, y)
		y[0], x[0] = Extremes(x)
		rows, dst := place(noise(3, 5*n)), place(make([]float32, 5*n))
		copy(rows, y)
		Pack(place(noise(4, n*n)), x, n, n).Dense(dst, rows, Tanh)
		Mul(View(rows, n), View(dst, n), padded(noise(5, n*n), n), View(x, n))
		copy(dst, rows)
		Softmax(dst, n)
		return dst
	}
	eachForm(t, func(t *testing.T) {
		for n := 1; n <= 3*stripWidth; n++ {
			want := run(func(x []float32) []float32 { return x }, n)
			got := run(func(x []float32) []float32 { return atPageEnd(t, x) }, n)
			near(t, got, 0, func(i int) float64 { return float64(want[i]) })
		}
	})
}
