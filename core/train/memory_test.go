package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

func TestBorrowedRowsTeachTheSameAndGoBack(t *testing.T) {
	const rows, width = 60, 3
	random := rand.New(rand.NewPCG(1, 2))
	table := &dataset.Table{Width: width}
	for i := range rows {
		// The last feature is constant in every row that is trained on.
		table.X = append(table.X, 100+float32(random.NormFloat64()), float32(i), float32(7+i/50))
		table.Y = append(table.Y, i%2)
	}
	before := slices.Clone(table.X)
	j, err := newTrainer(t.Context(), &dataset.Set{Classes: []string{"a", "b"}, Table: table}, Options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	e, _ := j.newEncoding(j.views, j.rows[10:50])
	copied := j.newTrainingSet(e, j.rows[10:50], use{stops: true})
	borrowed := j.newTrainingSet(e, j.rows[10:50], use{stops: true, borrows: true})
	if !slices.Equal(borrowed.X, copied.X) || !slices.Equal(borrowed.Y, copied.Y) || &borrowed.X[0] != &table.X[0] {
		t.Error("the borrowed set differs, or is a copy")
	}
	borrowed.restore()
	if !slices.EqualFunc(table.X, before, func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-5 }) {
		t.Errorf("the table came back as %v", table.X)
	}
}

func TestKernelCachesTakeOnlyWhatIsLeft(t *testing.T) {
	l := &trainingSet{Table: dataset.Table{Width: 1024, Y: make([]int, 4096)}, threads: 2} // 16 MB of rows
	for room, want := range map[int64]int{128: 16 << 20, 64: 8 << 20, 1000: 16 << 20, 40: 0} {
		if l.room = room * megabyte; l.cacheBytes(1) != want {
			t.Errorf("a cache of %d bytes in %d MB", l.cacheBytes(1), room)
		}
	}
}
