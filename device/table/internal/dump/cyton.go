package dump

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// A Cyton's SD card has a line of hexadecimal for each sample: a byte that counts,
// 8 or 16 channels of 24 bits, and now and then three auxiliary values of 16. A line
// that begins with % names the value on the next, such as the milliseconds at which
// the stream stopped or started.
var cytonLine = regexp.MustCompile(`(?:^|[\r\n])[[:xdigit:]]{2}((?:,[[:xdigit:]]{6}){16}|(?:,[[:xdigit:]]{6}){8})(?:,[[:xdigit:]]{4}){0,3}[, \t]*(?:[\r\n]|$)`)

const fieldBytes = len(",000000")

// IsCyton recognises the start of a file from a Cyton's SD card.
func IsCyton(text []byte) bool {
	// Without a letter, the fields may as well be decimal.
	stamped := bytes.HasPrefix(text, []byte("%ST"))
	if !stamped && (len(text) < 3 || text[2] != ',' || !bytes.ContainsAny(text, "ABCDEF")) {
		return false
	}
	return cytonLine.Match(text)
}

// Cyton describes a file from a Cyton's SD card.
func Cyton(ctx context.Context, path string, text input.Text) (Dump, error) {
	open := func(ctx context.Context) (*input.Lines, error) {
		return input.OpenLines(ctx, path, func(ctx context.Context) (io.ReadCloser, error) {
			file, err := text(ctx)
			return &writtenPart{ReadCloser: file}, err
		})
	}
	lines, err := open(ctx)
	if err != nil {
		return Dump{}, err
	}
	defer lines.Close()
	d := Dump{Gain: 24, Open: func(rate float64) (Reader, error) {
		lines, err := open(context.Background())
		return &cytonReader{Lines: lines, path: path, rate: rate}, err
	}}
	for lines.Scan() {
		if d.Inputs == 0 && cytonLine.Match(lines.Line) {
			d.Inputs = len(cytonLine.FindSubmatch(lines.Line)[1]) / fieldBytes
		} else if bytes.HasPrefix(lines.Line, []byte("%SamplingFreq")) && lines.Scan() { // in the footer of newer firmware
			rate, _ := strconv.ParseUint(string(bytes.TrimSpace(lines.Line)), 16, 32) // 0 if it is cut off
			d.Rate = float64(rate)
		}
	}
	if d.Inputs == 0 {
		return d, cmp.Or(lines.Err, fmt.Errorf("%s: no sample was found", path))
	}
	return d, lines.Err
}

// A writtenPart ends where the board stopped writing. It makes the whole file in
// advance, and erased blocks read as zeros or as ones.
type writtenPart struct {
	io.ReadCloser
	ended bool
}

func (w *writtenPart) Read(p []byte) (int, error) {
	if w.ended {
		return 0, io.EOF
	}
	n, err := w.ReadCloser.Read(p)
	for _, erased := range []byte{0, 0xff} {
		if end := bytes.IndexByte(p[:n], erased); end >= 0 {
			n, w.ended = end, true
		}
	}
	return n, err
}

type cytonReader struct {
	*input.Lines
	path    string
	rate    float64
	started bool
	count   byte
}

func (r *cytonReader) Next(counts []int32) (timeline.Jump, error) {
	// stamps holds the first and the last time between two samples.
	var stamps []uint64
	for stamp, paused := false, false; r.Scan(); {
		line := bytes.TrimSpace(r.Line)
		if len(line) < 3 || line[2] != ',' {
			if ms, err := strconv.ParseUint(string(line), 16, 32); err == nil && stamp {
				stamps = append(stamps[:min(len(stamps), 1)], ms)
			}
			stamp = bytes.HasPrefix(line, []byte("%ST"))
			paused = paused || stamp
			continue
		}
		count, ok := decodeSample(counts, line)
		if !ok && r.AtEnd() {
			break
		} else if !ok {
			return timeline.Jump{}, input.LineErrorf(r.path, r.Number, "not a counter and %d channels in hexadecimal", len(counts))
		}
		var jump timeline.Jump
		if r.started && paused {
			if jump.Cause = "the stream was stopped"; len(stamps) == 2 && stamps[1] > stamps[0] {
				jump.Lost = int64(math.Round(float64(stamps[1]-stamps[0]) / 1000 * r.rate))
			}
		} else if lost := count - r.count - 1; r.started && lost > 0 {
			jump = timeline.Jump{Lost: int64(lost), Cause: "counter jump"}
		}
		r.started, r.count = true, count
		return jump, nil
	}
	return timeline.Jump{}, cmp.Or(r.Err, io.EOF)
}

func decodeSample(counts []int32, line []byte) (count byte, ok bool) {
	var raw [1 + 3*2*chipInputs]byte
	if len(line) < 2+fieldBytes*len(counts) {
		return 0, false
	}
	_, err := hex.Decode(raw[:1], line[:2])
	for c := 0; c < len(counts) && err == nil; c++ {
		_, err = hex.Decode(raw[1+3*c:], line[3+fieldBytes*c:][:fieldBytes-1])
	}
	ads1299.Counts(counts, raw[1:])
	return raw[0], err == nil
}
