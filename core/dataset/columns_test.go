package dataset_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

func TestSelectFindsColumnsByName(t *testing.T) {
	table := &dataset.Table{Width: 4, Columns: []string{"x", "X", " Age", "t3"}, X: []float32{1, 2, 3, 4, 5, 6, 7, 8}, Y: []int{0, 1}}
	selected, err := table.Select([]string{"age", "X", "x"})
	if err != nil || selected.Width != 3 || !slices.Equal(selected.X, []float32{3, 2, 1, 7, 6, 5}) || table.X[0] != 1 {
		t.Errorf("selected %v, with error %v", selected, err)
	}
	if same, _ := table.Select(nil); same != table {
		t.Error("no names did not take the order as given")
	}
	// Electrodes T3 and T7 are one, and features so named are not.
	if _, err := table.Select([]string{"x", "X", "age", "t7"}); err == nil || !strings.Contains(err.Error(), `lacks "t7", and has "t3"`) {
		t.Errorf("error %v", err)
	}
}

func TestColumnsAreFoundByTheirONNXSpelling(t *testing.T) {
	table := &dataset.Table{Width: 3, Columns: []string{"a-b", "8 Hz (µV)", "a_b"}, X: []float32{1, 2, 3}}
	if got, err := table.Select([]string{"_8_Hz__µV_", "a_b"}); err != nil || got.X[0] != 2 || got.X[1] != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
	table.Columns[1] = "8 Hz"
	if got, err := table.Select([]string{"_8_Hz__µV_"}); err != nil || got.X[0] != 2 {
		t.Errorf("without its unit, got %+v, %v", got, err)
	}
}
