package dump

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// An ADS1299 frame is three bytes of status and three for each of eight channels.
const (
	chipInputs = 8
	frameBytes = 3 + 3*chipInputs
	statusMask = 0xf0
	statusMark = 0xc0
)

// IsPiEEG recognises a printed list of bytes such as "[192, 0, 8, …]".
func IsPiEEG(text []byte) bool {
	list, _, closed := bytes.Cut(text, []byte("]"))
	var frame [frameBytes]byte
	return closed && text[0] == '[' && parseFrame(&frame, list)
}

func parseFrame(frame *[frameBytes]byte, list []byte) bool {
	n := 0
	for field := range bytes.SplitSeq(bytes.TrimLeft(list, "[, \t\r\n"), []byte(",")) {
		value, ok := cell.Digits(bytes.TrimSpace(field))
		if !ok || value > 255 || n == frameBytes {
			return false
		}
		frame[n] = byte(value)
		n++
	}
	return n == frameBytes
}

// PiEEG describes the raw frames that PiEEG's scripts print.
func PiEEG(path string, text input.Text) Dump {
	return Dump{Inputs: chipInputs, Gain: 1, Open: func(float64) (Reader, error) {
		lists, err := input.OpenLines(context.Background(), path, text)
		if err != nil {
			return nil, err
		}
		lists.Ending = ']'
		return &pieegReader{lists, path}, nil
	}}
}

type pieegReader struct {
	*input.Lines
	path string
}

func (r *pieegReader) Next(counts []int32) (jump timeline.Jump, err error) {
	var frame [frameBytes]byte
	for r.Scan() {
		switch list := r.Line; {
		case cell.IsBlank(list): // the end of a list of lists
		case parseFrame(&frame, list) && frame[0]&statusMask == statusMark:
			ads1299.Counts(counts, frame[3:])
			return jump, nil
		case parseFrame(&frame, list):
			jump = timeline.Jump{Lost: jump.Lost + 1, Cause: "bad status word"}
		case !r.AtEnd():
			return jump, fmt.Errorf("%s: frame %d is not a list of %d bytes", r.path, r.Number, frameBytes)
		}
	}
	return jump, cmp.Or(r.Err, io.EOF)
}
