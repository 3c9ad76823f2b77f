package pipeline

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// An Electrode is a channel of the input that is none of the spec's, but that
// some of those depend on: the reference, or one end of a derived pair.
type Electrode struct {
	Name string
	// Feeds lists the spec's channels that depend on it.
	Feeds []int
}

// A montage takes the input's frames to rows: the spec's channels, and then the
// electrodes that they depend on.
type montage struct {
	inputs, channels int
	rows             []dataset.Derivation
	electrodes       []Electrode
	// reference is the row to subtract from the channels, noRow or meanRow.
	reference int
	// identity is set if the rows are the input's channels, in order.
	identity bool
}

const (
	noRow   = -1
	meanRow = -2
)

func newMontage(spec Spec, in dataset.Layout) (*montage, error) {
	rows, err := spec.derive(in)
	if err != nil {
		return nil, err
	}
	m := &montage{inputs: in.Channels, channels: spec.Channels, rows: rows, reference: noRow}
	labels := in.Names
	for c := len(labels); c < in.Channels; c++ {
		labels = append(labels, strconv.Itoa(c+1))
	}
	for c, row := range rows {
		if row.Minus >= 0 {
			m.depend(c, row.Plus, labels)
			m.depend(c, row.Minus, labels)
		}
	}
	if err := m.findReference(spec, labels); err != nil {
		return nil, err
	}
	m.identity = len(m.rows) == in.Channels
	for r, row := range m.rows {
		m.identity = m.identity && row == dataset.Derivation{Plus: r, Minus: -1}
	}
	return m, nil
}

// derive finds the spec's channels in the input.
func (s Spec) derive(in dataset.Layout) ([]dataset.Derivation, error) {
	mismatch := fmt.Errorf("the model needs %d channels and the input has %d", s.Channels, in.Channels)
	if s.Channels == 1 {
		mismatch = fmt.Errorf("the model needs 1 channel and the input has %d", in.Channels)
	}
	if s.Names != nil && in.Names != nil {
		rows, err := dataset.Derive(s.Names, in.Names)
		if err == nil {
			return rows, nil
		}
		// Labels that only count the channels say no more than no labels do.
		if in.Channels != s.Channels || !dataset.Numbered(s.Names) && !dataset.Numbered(in.Names) {
			return nil, fmt.Errorf("%w: %w", mismatch, err)
		}
	}
	if in.Channels != s.Channels {
		return nil, mismatch
	}
	rows := make([]dataset.Derivation, s.Channels)
	for c := range rows {
		rows[c] = dataset.Derivation{Plus: c, Minus: -1}
	}
	return rows, nil
}

func (m *montage) findReference(spec Spec, labels []string) error {
	if !spec.referenced() {
		return nil
	}
	if spec.averaged() {
		m.reference = meanRow
		return nil
	}
	if own, err := dataset.MatchChannels([]string{spec.Reference}, spec.Names); err == nil {
		m.reference = own[0]
		return nil
	}
	other, err := dataset.MatchChannels([]string{spec.Reference}, labels)
	if err != nil {
		return fmt.Errorf("the reference is not none, average or a channel: %w", err)
	}
	for c := range m.channels {
		m.reference = m.depend(c, other[0], labels)
	}
	return nil
}

// depend notes that a channel depends on one of the input's, and returns that one's row.
func (m *montage) depend(channel, input int, labels []string) int {
	plain := dataset.Derivation{Plus: input, Minus: -1}
	row := slices.Index(m.rows, plain)
	if row < 0 {
		row = len(m.rows)
		m.rows = append(m.rows, plain)
		m.electrodes = append(m.electrodes, Electrode{Name: labels[input]})
	}
	if row >= m.channels {
		if e := &m.electrodes[row-m.channels]; !slices.Contains(e.Feeds, channel) {
			e.Feeds = append(e.Feeds, channel)
		}
	}
	return row
}

// apply returns the rows of some whole frames. It may use dst, or be samples itself.
func (m *montage) apply(dst, samples []float32) []float32 {
	if m.identity {
		return samples
	}
	width, frames := len(m.rows), len(samples)/m.inputs
	for f := range frames {
		from, to := samples[f*m.inputs:][:m.inputs], dst[f*width:][:width]
		for r, row := range m.rows {
			if to[r] = from[row.Plus]; row.Minus >= 0 {
				to[r] -= from[row.Minus]
			}
		}
	}
	return dst[:frames*width]
}

// rereference comes after the filter, with which it commutes, so that the
// offsets are gone before anything is summed.
func (m *montage) rereference(frames []float32) {
	if m.reference == noRow {
		return
	}
	for width := len(m.rows); len(frames) > 0; frames = frames[width:] {
		channels := frames[:m.channels]
		var reference float32
		if m.reference >= 0 {
			reference = frames[m.reference]
		} else {
			for _, v := range channels {
				reference += v
			}
			reference /= float32(m.channels)
		}
		for c := range channels {
			channels[c] -= reference
		}
	}
}

// leadOff takes a bit for each of the input's channels to one for each row.
func (m *montage) leadOff(inputs uint64) (rows uint64) {
	for r, row := range m.rows {
		if row.Minus < 0 && inputs>>row.Plus&1 != 0 {
			rows |= 1 << r
		}
	}
	return rows
}
