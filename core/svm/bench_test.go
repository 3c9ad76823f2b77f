package svm

import (
	"fmt"
	"testing"
)

func BenchmarkTrain(b *testing.B) {
	for _, name := range []string{"rbf", "linear", "hinge"} {
		for _, rows := range []int{100, 1000, 10000} {
			for _, width := range []int{7, 33, 246} {
				data := blobs(1, rows, width, 3, 2.5)
				b.Run(fmt.Sprintf("%s/%dx%d", name, rows, width), func(b *testing.B) {
					for b.Loop() {
						mustTrain(b, trainers[name], data, Options{})
					}
				})
			}
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, name := range []string{"rbf", "linear"} {
		for _, width := range []int{7, 33, 246} {
			data := blobs(1, 3000, width, 3, 2)
			m, _ := mustTrain(b, trainers[name], data, Options{})
			for _, rows := range []int{1, 256} {
				b.Run(fmt.Sprintf("%s/%dx%d", name, rows, width), func(b *testing.B) {
					r, p := m.NewRunner(), make([]float32, rows*3)
					for b.Loop() {
						r.Probabilities(p, data.X[:rows*width])
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
				})
			}
		}
	}
}
