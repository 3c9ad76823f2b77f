package edf

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// Groups lists the indexes of the signals, rate by rate.
func (h *Header) Groups() [][]int {
	return h.groups(func(Signal) bool { return true })
}

func (h *Header) groups(keep func(Signal) bool) [][]int {
	var groups [][]int
	place := map[int]int{}
	for i, s := range h.Signals {
		if !keep(s) {
			continue
		}
		if _, seen := place[s.PerRecord]; !seen {
			place[s.PerRecord] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[s.PerRecord]] = append(groups[place[s.PerRecord]], i)
	}
	return groups
}

// Main returns the signals most likely to be the EEG: the largest group at one
// rate of those that are labelled as EEG. Where none is, it chooses among the
// voltages whose labels say nothing, and failing that among any but triggers. A
// run keeps every channel that it had live.
func (h *Header) Main() []int {
	if h.Run != "" {
		return h.largest(func(Signal) bool { return true })
	}
	unnamed := func(s Signal) bool { return s.Kind == "" && s.Voltage() }
	labelled := h.largest(func(s Signal) bool { return s.Kind == dataset.EEG })
	// BioSemi and EGI number their electrodes, and a few of the numbers look like positions.
	numbered := h.largest(func(s Signal) bool { return unnamed(s) && numberedElectrode.MatchString(s.Name) })
	for _, keep := range []func(Signal) bool{
		func(s Signal) bool {
			// Spindle's own files hold only what it once took for channels.
			return s.Kind == dataset.EEG || unnamed(s) && (h.own || len(numbered) > len(labelled) && numberedElectrode.MatchString(s.Name))
		},
		unnamed,
		func(s Signal) bool { return s.Kind == "" },
		Signal.Voltage,
		func(s Signal) bool { return !s.Trigger },
	} {
		if group := h.largest(keep); group != nil {
			return group
		}
	}
	return nil
}

var numberedElectrode = regexp.MustCompile(`^[A-H]\d+$`)

// largest returns the most signals that are kept and share a rate, or at a tie the fastest.
func (h *Header) largest(keep func(Signal) bool) []int {
	groups := h.groups(keep)
	if groups == nil {
		return nil
	}
	return slices.MaxFunc(groups, func(a, b []int) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(h.Signals[a[0]].Rate, h.Signals[b[0]].Rate))
	})
}
