package edf

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// The annotations that carry what a block says beside its samples.
const (
	// GapPrefix begins an annotation over filler. MNE knows the name, and
	// neither filters across such a stretch nor cuts epochs from it.
	GapPrefix = dataset.BadPrefix + "ACQ_SKIP"
	// leadOffPrefix is followed by the channels whose electrodes are off from
	// then on, counted from 1 ("1,3"), or by "none".
	leadOffPrefix = dataset.OwnPrefix + "lead-off "
	// CarriedPrefix is followed by the marker that was in force when a run
	// moved on to this file.
	CarriedPrefix = dataset.OwnPrefix + "still "

	gapText     = GapPrefix + " gap: "
	paddingText = GapPrefix + " padding"
)

// IsMark reports whether an annotation is one that a Source turns into a gap or
// into lead-off bits.
func IsMark(a dataset.Event) bool {
	return strings.HasPrefix(a.Text, GapPrefix) || strings.HasPrefix(a.Text, leadOffPrefix)
}

func describeGap(cause string) string {
	return gapText + cleanText(fmt.Sprintf("%.120s", cmp.Or(cause, notRecorded)))
}

func gapCause(text string) string {
	if cause, ok := strings.CutPrefix(text, gapText); ok {
		return cause
	}
	return notRecorded
}

const notRecorded = "not recorded"

func appendLeadOff(dst []byte, off uint64) []byte {
	dst = append(dst, leadOffPrefix...)
	if off == 0 {
		return append(dst, "none"...)
	}
	for ; off != 0; off &= off - 1 {
		dst = append(strconv.AppendInt(dst, int64(bits.TrailingZeros64(off)+1), 10), ',')
	}
	return dst[:len(dst)-1]
}

// parseLeadOff returns bit i set if text is a lead-off mark that names signals[i].
func parseLeadOff(text string, signals []int) (off uint64, ok bool) {
	list, ok := strings.CutPrefix(text, leadOffPrefix)
	if !ok {
		return 0, false
	}
	for item := range strings.SplitSeq(list, ",") {
		n, _ := strconv.Atoi(item) // "none" is 0, which names no signal
		for i, signal := range signals[:min(len(signals), 64)] {
			if signal == n-1 {
				off |= 1 << i
			}
		}
	}
	return off, true
}
