package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device/table/internal/array"
)

func TestArraysOfManyBlocks(t *testing.T) {
	const rows, width = 100_001, 3
	want, byRow, byColumn := make([]float32, rows*width), make([]byte, rows*width), make([]byte, rows*width)
	for i := range want {
		want[i], byRow[i], byColumn[i%width*rows+i/width] = float32(i%251), byte(i%251), byte(i%251)
	}
	header := string(array.NPYHeader("|u1", "(100001, 3)"))
	for name, content := range map[string]string{
		"by row":    header + string(byRow),
		"by column": strings.Replace(header, "False", "True ", 1) + string(byColumn),
		"packed":    gzipped(header + string(byRow)),
	} {
		if m := mustOpen(t, save(t, content), Options{Rows: Features}).Matrix; !slices.Equal(m.X, want) {
			t.Errorf("the array %s differs", name)
		}
	}
}

func TestLargeTableGetsJustTheRoomItNeeds(t *testing.T) {
	const rows, width = 9000, 500
	row := strings.Repeat("1,", width-1) + "2\n"
	m := mustOpen(t, save(t, strings.Repeat(row, 2*rows)), Options{Rows: Features, LabelColumn: "none"}).Matrix
	if len(m.X) != 2*rows*width || cap(m.X) != len(m.X) || m.X[len(m.X)-1] != 2 {
		t.Errorf("%d values in room for %d", len(m.X), cap(m.X))
	}
}
