package table

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// WriteEvents writes a BIDS table of events, as ReadEvents takes it.
func WriteEvents(w io.Writer, events []dataset.Event) error {
	seconds := func(v float64) string { return strconv.FormatFloat(math.Round(v*1e7)/1e7, 'f', -1, 64) } // as finely as EDF+
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "onset\tduration\ttrial_type")
	for _, e := range events {
		// mne-bids takes quotes as they stand, so only a text that opens with one is quoted.
		text := dataset.GuardFormula(strings.Join(strings.Fields(e.Text), " "))
		if strings.HasPrefix(text, `"`) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		fmt.Fprintf(out, "%s\t%s\t%s\n", seconds(e.Onset), seconds(e.Duration), text)
	}
	return out.Flush()
}
