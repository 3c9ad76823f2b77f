package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

const causeEmpty = "empty or NaN values"

// frameRows yields the rows of a signal.
type frameRows struct {
	*sheet.Rows
	schema *schema.Schema
	// channels are the columns that a frame fills, and others those that may have a row to themselves.
	channels, others []int
	started          bool
	// aside is set if the current row holds only an event or another sensor's reading, and so is no frame.
	aside bool
}

func openFrameRows(ctx context.Context, s *schema.Schema) (*frameRows, error) {
	rows, err := s.Sheet.Rows(ctx)
	if err != nil {
		return nil, err
	}
	return &frameRows{Rows: rows, schema: s, channels: slices.Concat(s.Picks, s.All(schema.Value)), others: s.Asides()}, nil
}

// scan moves to the next row, be it a frame or not.
func (r *frameRows) scan() bool {
	if !r.Scan() || !r.started && r.isZeroRow(r.Cells) && !r.Scan() {
		return false
	}
	r.started = true
	r.aside = len(r.others) > 0 && !slices.ContainsFunc(r.channels, func(c int) bool { return !cell.IsBlank(r.Cells[c]) }) &&
		slices.ContainsFunc(r.others, func(c int) bool { return !cell.IsMissing(bytes.TrimSpace(r.Cells[c])) })
	return true
}

func (r *frameRows) scanFrame() bool {
	for r.scan() {
		if !r.aside {
			return true
		}
	}
	return false
}

// isZeroRow looks at the counter and the first channels, so that the choice of channels
// changes no frame's index.
func (r *frameRows) isZeroRow(cells [][]byte) bool {
	return r.schema.ZeroRows && !slices.ContainsFunc(cells[:min(len(cells), 5)], func(text []byte) bool {
		value, err := r.Notation.Parse(text)
		return err != nil || value != 0
	})
}

// A gap is what lies between two frames. It is zero if the second follows on.
type gap struct {
	lost   int64
	broken bool
	cause  string
}

func (g *gap) add(jump timeline.Jump) {
	g.lost += jump.Lost
	g.broken = g.broken || jump.Lost == 0 && jump.Cause != ""
	g.cause = cmp.Or(g.cause, jump.Cause)
}

// A framer cuts a series of frames into blocks at its gaps and breaks.
type framer struct {
	info device.Info
	// read fills a frame, and says what lies before it.
	read func(ctx context.Context, frame []float32, counts []int32) (gap, error)
	io.Closer

	// The frame that has been read but not yet served, if held is set.
	frame  []float32
	counts []int32
	held   bool
	before gap
	index  int64
	err    error
}

func (f *framer) Info() device.Info { return f.info }

func (f *framer) Read(ctx context.Context, b *device.Block) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.Reset(f.index)
	for room := b.Room(); b.Frames < room && f.err == nil; {
		if !f.held {
			if f.before, f.err = f.read(ctx, f.frame, f.counts); f.err != nil {
				break
			}
			f.held = true
		}
		if f.before.cause != "" {
			if b.Frames > 0 {
				break
			}
			b.Index, b.Lost, b.Break, b.Cause = f.index+f.before.lost, f.before.lost, f.before.broken, f.before.cause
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

// sheetFrames reads the samples of a sheet.
type sheetFrames struct {
	*frameRows
	scales  []float64
	invalid int
	// jumps are those still to come.
	jumps  []timeline.Jump
	row    int64
	served bool
	// lacking is the last column that had no value.
	lacking int
}

func openSource(s *schema.Schema, info device.Info, jumps []timeline.Jump) (device.Source, error) {
	r, err := openFrameRows(context.Background(), s)
	if err != nil {
		return nil, err
	}
	frames := &sheetFrames{frameRows: r, invalid: s.Best(schema.Invalid), jumps: jumps}
	for _, c := range s.Picks {
		frames.scales = append(frames.scales, cmp.Or(cell.Microvolts(s.Columns[c].Unit), 1))
	}
	return &framer{info: info, read: frames.read, Closer: r, frame: make([]float32, len(s.Picks))}, nil
}

func (s *sheetFrames) read(ctx context.Context, frame []float32, _ []int32) (before gap, err error) {
	for s.scanFrame() {
		for ; len(s.jumps) > 0 && s.jumps[0].Row == s.row; s.jumps = s.jumps[1:] {
			before.add(s.jumps[0])
		}
		s.row++
		missing, err := s.parse(frame, s.Cells)
		if missing == "" || err != nil {
			s.served = true
			return before, err
		}
		if before.add(timeline.Jump{Lost: 1, Cause: missing}); before.lost%4096 == 0 && ctx.Err() != nil {
			return before, ctx.Err()
		}
	}
	if s.served || s.Err() != nil {
		return before, cmp.Or(s.Err(), io.EOF)
	}
	return before, fmt.Errorf("%s: no row has a number in every channel; in the last, %s is empty or NaN (Options.Channels leaves out a dead one)",
		s.Path, s.ColumnName(s.lacking))
}

// parse fills frame, or says why the row is no sample.
func (s *sheetFrames) parse(frame []float32, cells [][]byte) (missing string, err error) {
	for i, c := range s.schema.Picks {
		value, err := s.Notation.Parse(cells[c])
		if err != nil {
			return "", s.CellError(cells, c, err)
		}
		var finite bool
		if frame[i], finite = cell.Finite32(value * s.scales[i]); !finite {
			missing, s.lacking = causeEmpty, c
		}
	}
	if s.isZeroRow(cells) {
		return "a row of zeros", nil
	}
	if s.invalid >= 0 {
		if flag, _ := s.Notation.Parse(cells[s.invalid]); flag > 0 {
			return "interpolated by the device", nil
		}
	}
	return missing, nil
}
