package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/device"
)

const (
	// Spreadsheets save a blank row as empty cells, and so does pandas a frame of
	// NaN. People leave a blank row or two; more in a run are a gap.
	emptyRowsInGap = 3

	causeEmpty   = "empty or NaN values"
	causeRestart = "the header comes again"
)

// A frameReader yields the rows of a signal.
type frameReader struct {
	*rowReader
	plan *plan
	// event is the column of events that may have a row to themselves, or -1.
	event   int
	started bool
	// eventOnly is set if the current row is such a one, and so no frame.
	eventOnly bool
}

func (p *plan) openFrames() (*frameReader, error) {
	rows, err := p.openRows()
	if err != nil {
		return nil, err
	}
	r := &frameReader{rowReader: rows, plan: p, event: p.best(onsetRole)}
	if p.eventRows {
		r.event = p.best(markerRole)
	}
	return r, nil
}

func (r *frameReader) next() ([][]byte, error) {
	cells, err := r.rowReader.next()
	if err != nil {
		return nil, err
	}
	if !r.started {
		r.started = true
		if r.plan.zeroRows && r.allZero(cells) {
			return r.next()
		}
	}
	r.eventOnly = r.event >= 0 && isBlank(cells[r.plan.picks[0]]) && !isBlank(cells[r.event])
	return cells, nil
}

// allZero looks at the counter and the first channels, so that the choice of channels
// changes no frame's index.
func (r *frameReader) allZero(cells [][]byte) bool {
	return !slices.ContainsFunc(cells[:min(len(cells), 5)], func(cell []byte) bool {
		value, err := r.notation.parse(cell)
		return err != nil || value != 0
	})
}

// A framer cuts a series of frames into blocks at its gaps.
type framer struct {
	info device.Info
	// read fills a frame, and returns how many are missing before it and why.
	read  func(frame []float32, counts []int32) (lost int64, cause string, err error)
	close func() error

	// The frame that has been read but not yet served, if held is set.
	frame  []float32
	counts []int32
	held   bool
	lost   int64
	cause  string
	index  int64
	err    error
}

func (f *framer) Info() device.Info { return f.info }

func (f *framer) Close() error { return f.close() }

func (f *framer) Read(ctx context.Context, b *device.Block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.Reset(f.index)
	for room := b.Room(); b.Frames < room && f.err == nil; {
		if !f.held {
			if f.lost, f.cause, f.err = f.read(f.frame, f.counts); f.err != nil {
				break
			}
			f.held = true
		}
		if f.lost > 0 && b.Frames > 0 {
			break
		} else if f.lost > 0 {
			b.Index, b.Lost, b.Cause = f.index+f.lost, f.lost, f.cause
		}
		samples, counts := b.Grow(1)
		copy(samples, f.frame)
		copy(counts, f.counts)
		f.held = false
	}
	if f.index = b.End(); b.Frames > 0 {
		return nil
	}
	return f.err
}

// A sheetFrames reads the samples of a sheet.
type sheetFrames struct {
	*frameReader
	scales  []float64
	invalid int
	// jumps are those still to come. Unless surveyed, they are found on the way.
	jumps    []jump
	surveyed bool
	row      int64
	served   bool
	// lacking is the last column that had no value.
	lacking int
}

func (p *plan) openSource(info device.Info, jumps []jump, surveyed bool) (device.Source, error) {
	r, err := p.openFrames()
	if err != nil {
		return nil, err
	}
	s := &sheetFrames{frameReader: r, invalid: p.best(invalidRole), jumps: jumps, surveyed: surveyed}
	for _, c := range p.picks {
		s.scales = append(s.scales, cmp.Or(unitScale(p.columns[c].unit), 1))
	}
	return &framer{info: info, read: s.read, close: r.close, frame: make([]float32, len(p.picks))}, nil
}

func (s *sheetFrames) read(frame []float32, _ []int32) (lost int64, cause string, err error) {
	for {
		cells, err := s.next()
		if errors.Is(err, io.EOF) && !s.served {
			return 0, "", fmt.Errorf("%s: no row has a number in every channel; in the last, %s is empty or NaN (--channels leaves out a dead one)",
				s.path, s.columnName(s.lacking))
		} else if err != nil {
			return 0, "", err
		}
		if s.eventOnly {
			continue
		}
		for ; len(s.jumps) > 0 && s.jumps[0].row == s.row; s.jumps = s.jumps[1:] {
			lost, cause = lost+s.jumps[0].lost, cmp.Or(cause, s.jumps[0].cause)
		}
		if !s.surveyed && s.row > 0 && s.emptied >= emptyRowsInGap {
			lost, cause = lost+int64(s.emptied), causeEmpty
		} else if !s.surveyed && s.row > 0 && s.restarted {
			lost, cause = lost+1, causeRestart
		}
		s.row++
		missing, err := s.parse(frame, cells)
		if missing == "" || err != nil {
			s.served = true
			return lost, cause, err
		}
		lost, cause = lost+1, cmp.Or(cause, missing)
	}
}

// parse fills frame, or says why the row is no sample.
func (s *sheetFrames) parse(frame []float32, cells [][]byte) (missing string, err error) {
	for i, c := range s.plan.picks {
		value, err := s.notation.parse(cells[c])
		if err != nil {
			return "", s.cellError(cells, c, err)
		}
		var finite bool
		if frame[i], finite = finite32(value * s.scales[i]); !finite {
			missing, s.lacking = causeEmpty, c
		}
	}
	if s.plan.zeroRows && s.allZero(cells) {
		return "a row of zeros", nil
	}
	if s.invalid >= 0 {
		if flag, _ := s.notation.parse(cells[s.invalid]); flag > 0 {
			return "interpolated by the device", nil
		}
	}
	return missing, nil
}
