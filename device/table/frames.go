package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// An ADS1299 frame is three bytes of status and three for each of eight channels.
const (
	frameChannels = 8
	frameBytes    = 3 + 3*frameChannels
	statusMask    = 0xf0
	statusMark    = 0xc0
)

// pieegScale is the datasheet's, at the gain of 1 that PiEEG's software sets.
var pieegScale = device.Scale{MinCount: -1<<23 + 1, MaxCount: 1<<23 - 1, Min: -4.5e6, Max: 4.5e6}

// startsWithFrame recognises a printed list of bytes such as "[192, 0, 8, …]".
func startsWithFrame(text []byte) bool {
	list, _, closed := bytes.Cut(text, []byte("]"))
	var frame [frameBytes]byte
	return closed && text[0] == '[' && parseFrame(&frame, list)
}

func parseFrame(frame *[frameBytes]byte, list []byte) bool {
	n := 0
	for field := range bytes.SplitSeq(bytes.TrimLeft(list, "[, \t\r\n"), []byte(",")) {
		value, ok := parseDigits(bytes.TrimSpace(field))
		if !ok || value > 255 || n == frameBytes {
			return false
		}
		frame[n] = byte(value)
		n++
	}
	return n == frameBytes
}

// openFrames reads the raw frames that PiEEG's scripts print.
func openFrames(path string, opts Options) (*Signal, error) {
	names := make([]string, frameChannels)
	picks := make([]int, frameChannels)
	for c := range names {
		names[c], picks[c] = fmt.Sprint("ch", c+1), c
	}
	if preferred, err := dataset.MatchChannels(opts.Prefer, names); err == nil && len(preferred) > 0 {
		picks = preferred
	}
	if len(opts.Channels) > 0 {
		var err error
		if picks, err = Pick(opts.Channels, names, frameChannels); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	info := device.Info{Name: path, Rate: pieegRate, Channels: make([]device.Channel, len(picks))}
	for i := range picks {
		info.Channels[i].Scale = pieegScale
	}
	return &Signal{Info: info, Open: func() (device.Source, error) {
		lists, err := openLines(path, fileText(path, opts.Progress))
		if err != nil {
			return nil, err
		}
		lists.ending = ']'
		return &framer{
			info: info, close: lists.close, frame: make([]float32, len(picks)), counts: make([]int32, len(picks)),
			read: func(frame []float32, counts []int32) (int64, string, error) {
				return readFrame(frame, counts, lists, picks)
			},
		}, nil
	}}, nil
}

func readFrame(samples []float32, counts []int32, lists *lineReader, picks []int) (lost int64, cause string, err error) {
	var frame [frameBytes]byte
	for frame[0]&statusMask != statusMark {
		list, err := lists.next()
		if errors.Is(err, io.EOF) || lists.cut {
			return 0, "", io.EOF
		} else if err != nil {
			return 0, "", err
		}
		if len(bytes.TrimSpace(list)) == 0 {
			continue // the end of a list of lists
		}
		if !parseFrame(&frame, list) {
			return 0, "", fmt.Errorf("%s: frame %d is not a list of %d bytes", lists.path, lists.line, frameBytes)
		}
		lost++
	}
	line := pieegScale.Line()
	for i, c := range picks {
		b := frame[3+3*c:]
		counts[i] = max(pieegScale.MinCount, int32(uint32(b[0])<<24|uint32(b[1])<<16|uint32(b[2])<<8)>>8)
		samples[i] = line.Microvolts(counts[i])
	}
	return lost - 1, "bad status word", nil
}
