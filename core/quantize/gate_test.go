package quantize

import (
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/internal/modeltest"
)

func TestCalibrationSeesNoRowOfTheGate(t *testing.T) {
	m, table := modeltest.Train(t, "linear", 2, 0), modeltest.Rows(1, 2)
	q := modeltest.Must(newQuantizer(t.Context(), m, &dataset.Set{Classes: m.Classes, Table: table}, Options{}))
	m.Transform.NewMapper().Map(q.gate.rows, q.gate.rows)
	all := slices.Collect(slices.Chunk(slices.Concat(q.calibration, q.gate.rows), m.Width()))
	slices.SortFunc(all, slices.Compare)
	if distinct := len(slices.CompactFunc(all, slices.Equal)); distinct != table.Rows() || len(all) != distinct {
		t.Errorf("%d rows were dealt as %d, of which %d differ", table.Rows(), len(all), distinct)
	}
}
