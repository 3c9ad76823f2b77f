package edf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// Write stores a source and its annotations as EDF+ or BDF+, and returns the
// header, whose scales say how finely. It reads the source twice: first for its
// length and range, so that nothing is clipped but wild values (see Signal.Clipped).
// Counts that fit are kept as they are.
// Gaps are filled and marked, unless filler would dwarf the signal, when
// the file is discontinuous instead.
func Write(ctx context.Context, w io.Writer, open func() (device.Source, error), annotations []dataset.Event, format Format) (Header, error) {
	var s survey
	if err := play(ctx, open, s.begin, s.add); err != nil {
		return Header{}, err
	}
	h, err := s.header(format)
	if err != nil {
		return h, err
	}
	annotations = slices.DeleteFunc(slices.Clone(annotations), func(a dataset.Event) bool { return IsMark(a) || a.Text == "" })
	if err := checkTimes(annotations); err != nil {
		return h, err
	}
	var need int
	if h.Records, need, err = s.dryRun(h); err != nil {
		return h, err
	}
	e := NewEncoder(h, need+shareOfRoom(annotations, h.Records))
	buffer, err := e.Header(h.Records)
	if err != nil {
		return h, err
	}
	var written int64
	packer, err := s.newPacker(h, func(r *Record) error {
		if written++; written > h.Records || e.Need(r) > need {
			return errChanged
		}
		buffer, annotations = e.Append(buffer, r, annotations)
		return drain(w, &buffer, written == h.Records)
	})
	if err != nil {
		return h, err
	}
	err = play(ctx, open, func(device.Info) {}, func(b *device.Block) error {
		s.recount(b, h.Signals)
		return packer.Write(b)
	})
	if err == nil {
		err = packer.Flush()
	}
	if err == nil && written < h.Records {
		err = errChanged
	}
	return h, err
}

var errChanged = errors.New("the input changed while it was being read")

// drain writes the buffer out once that is worth while.
func drain(w io.Writer, buffer *[]byte, last bool) error {
	if len(*buffer) < bufferSize && !last {
		return nil
	}
	_, err := w.Write(*buffer)
	*buffer = (*buffer)[:0]
	return err
}

func checkTimes(annotations []dataset.Event) error {
	for _, a := range annotations {
		if !(math.Abs(a.Onset) < maxSeconds && a.Duration < maxSeconds) {
			return fmt.Errorf("annotation %q is at %g s and lasts %g s, which cannot be stored", a.Text, a.Onset, a.Duration)
		}
	}
	return nil
}

// shareOfRoom is enough room for each record to take its share of the
// annotations, and so for all of them to be placed.
func shareOfRoom(annotations []dataset.Event, records int64) int {
	longest := 0
	for _, a := range annotations {
		longest = max(longest, Room(a))
	}
	total := Room(annotations...)
	return min(total, int(int64(total)/records)+longest+1)
}

func play(ctx context.Context, open func() (device.Source, error), begin func(device.Info), each func(*device.Block) error) error {
	source, err := open()
	if err != nil {
		return err
	}
	defer source.Close()
	begin(source.Info())
	return device.Play(ctx, source, each)
}
