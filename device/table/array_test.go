package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device/table/internal/array"
)

func TestArraysAsRecordings(t *testing.T) {
	fortran := strings.NewReplacer("False", "True ").Replace
	for name, content := range map[string]string{
		"time by channels":       string(array.NPYHeader("|u1", "(3, 2)")) + "\x05\x02\x03\x04\x01\x06",
		"channels by time":       string(array.NPYHeader("|u1", "(2, 3)")) + "\x05\x03\x01\x02\x04\x06",
		"the first, transposed":  fortran(string(array.NPYHeader("|u1", "(2, 3)"))) + "\x05\x02\x03\x04\x01\x06",
		"the second, transposed": fortran(string(array.NPYHeader("|u1", "(3, 2)"))) + "\x05\x03\x01\x02\x04\x06",
	} {
		file := mustOpen(t, save(t, content), Options{Rows: Samples, Rate: 100})
		if got := play(t, file).Samples; !slices.Equal(got, []float32{5, 2, 3, 4, 1, 6}) || len(file.Signal.Info.Channels) != 2 {
			t.Errorf("%s gives %v", name, got)
		}
	}
}

func TestOptionsThatCannotApplyAreRefused(t *testing.T) {
	epochs := string(array.NPYHeader("|u1", "(1, 2, 2)")) + "abcd"
	for _, test := range []struct {
		content string
		opts    Options
		want    string
	}{
		{epochs, Options{Rows: Samples}, "two axes"},
		{epochs, Options{Rows: Windows}, "one channel to a row"},
		{epochs, Options{Channels: []string{"1"}}, "have no channels"},
		{"1 1:2 2:3\n", Options{Channels: []string{"1"}}, "neither Options.Channels nor Options.Rows"},
	} {
		if _, err := Open(t.Context(), save(t, test.content), test.opts); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gives %v, want %q", test.opts, err, test.want)
		}
	}
}
