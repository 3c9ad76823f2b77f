package table

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// flushBytes is how much text gathers before it is written.
const flushBytes = 64 << 10

// formulaStarts are the characters with which a spreadsheet takes a cell as a formula.
const formulaStarts = "=+-@\t\r"

// guard puts an apostrophe before text that a spreadsheet would run.
func guard(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// unguard is the inverse of guard.
func unguard(text string) string {
	if rest, found := strings.CutPrefix(text, "'"); found && isFormula(rest) {
		return rest
	}
	return text
}

// isFormula looks past apostrophes, so that text which has its own keeps them.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' \n")
	_, plain := parsePlain([]byte(text), '.')
	return text != "" && strings.IndexByte(formulaStarts, text[0]) >= 0 && !plain
}

// appendQuoted appends a cell, in quotes if any reader could take it apart.
func appendQuoted(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, ",;\t\"\r\n#%") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func appendCell(dst []byte, text string) []byte { return appendQuoted(dst, guard(text)) }

// appendFloat appends the shortest text that reads back as the same float32.
func appendFloat(dst []byte, value float32) []byte {
	if size := math.Abs(float64(value)); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.AppendFloat(dst, float64(value), 'e', -1, 32)
	}
	return strconv.AppendFloat(dst, float64(value), 'f', -1, 32)
}

// appendSeconds appends a time to the nanosecond.
func appendSeconds(dst []byte, seconds float64) []byte {
	return strconv.AppendFloat(dst, math.Round(seconds*1e9)/1e9, 'f', -1, 64)
}

// flush writes text once there is enough of it, and returns what is left.
func flush(w io.Writer, text []byte) ([]byte, error) {
	if len(text) < flushBytes {
		return text, nil
	}
	_, err := w.Write(text)
	return text[:0], err
}

// WriteSignal writes a source as CSV: the time in seconds, and each channel in
// microvolts. A gap is a jump in the time. Annotations, which must be in order of
// onset, go in three more columns, each on the first free row from its onset.
func WriteSignal(ctx context.Context, w io.Writer, source device.Source, annotations []dataset.Event) error {
	info := source.Info()
	text := []byte("time")
	if info.Rate < 2/longestBareStep {
		text = append(text, " (s)"...)
	}
	for c, channel := range info.Channels {
		text = appendCell(append(text, ','), channelHeading(channel.Name, c))
	}
	noNote := "\n"
	if len(annotations) > 0 {
		text, noNote = append(text, ",annotation_text,annotation_onset,annotation_duration"...), ",,,\n"
	}
	text = append(text, '\n')
	channels, started := len(info.Channels), false
	err := device.Play(ctx, source, func(b *device.Block) (err error) {
		if !started && b.Index > 0 { // the first row is frame 0, even if that is missing
			text = append(append(append(text, '0'), strings.Repeat(",", channels)...), noNote...)
		}
		started = true
		for frame := range b.Frames {
			time := float64(b.Index+int64(frame)) / info.Rate
			text = appendSeconds(text, time)
			for _, value := range b.Samples[frame*channels:][:channels] {
				text = appendFloat(append(text, ','), value)
			}
			if len(annotations) > 0 && annotations[0].Onset <= time+0.5/info.Rate {
				text, annotations = appendNote(text, annotations[0]), annotations[1:]
			} else {
				text = append(text, noNote...)
			}
		}
		text, err = flush(w, text)
		return err
	})
	if err != nil {
		return err
	}
	for _, a := range annotations {
		text = appendNote(append(text, strings.Repeat(",", channels)...), a)
	}
	_, err = w.Write(text)
	return err
}

// channelHeading keeps a channel from being read back as anything else.
func channelHeading(name string, c int) string {
	if name == "" {
		return fmt.Sprint("ch", c+1)
	}
	bare, unit := cutUnit(name)
	if r, _ := roleOf(bare); r != valueRole || unit != "" || looksNumeric([]byte(name)) {
		return name + " (uV)"
	}
	return name
}

func appendNote(dst []byte, a dataset.Event) []byte {
	dst = appendCell(append(dst, ','), a.Text)
	dst = appendSeconds(append(dst, ','), a.Onset)
	return append(appendSeconds(append(dst, ','), a.Duration), '\n')
}

// WriteCSV writes the matrix with a header. Its groups, if any, come first and
// its labels last.
func (m *Matrix) WriteCSV(w io.Writer) (err error) {
	var text []byte
	if m.Groups != nil {
		text = append(text, "group,"...)
	}
	for c := range m.Width {
		if m.Names != nil {
			text = append(appendCell(text, m.Names[c]), ',')
		} else {
			text = fmt.Appendf(text, "feature%d,", c+1)
		}
	}
	if m.Labels != nil {
		text = append(text, "label,"...)
	}
	text[len(text)-1] = '\n'
	for row := 0; row < m.Rows() && err == nil; row++ {
		if m.Groups != nil {
			text = append(appendCell(text, m.Groups[row]), ',')
		}
		for _, value := range m.X[row*m.Width:][:m.Width] {
			text = append(appendFloat(text, value), ',')
		}
		if m.Labels != nil {
			text = append(appendCell(text, m.Labels[row]), ',')
		}
		text[len(text)-1] = '\n'
		text, err = flush(w, text)
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// WriteLIBSVM writes the matrix in LIBSVM's format, whose labels must be numbers.
// A row without one gets 0, unless that is a class.
func (m *Matrix) WriteLIBSVM(w io.Writer) (err error) {
	var text []byte
	zeroTaken := slices.Contains(m.Labels, "0")
	for row := 0; row < m.Rows() && err == nil; row++ {
		label := "0"
		if m.Labels != nil && m.Labels[row] != "" {
			label = m.Labels[row]
		} else if zeroTaken {
			return fmt.Errorf("row %d has no label, which LIBSVM's format cannot tell from the label 0", row+1)
		}
		if _, plain := parsePlain([]byte(label), '.'); !plain {
			return fmt.Errorf("LIBSVM's labels are numbers, and %q is not one", label)
		}
		text = append(text, label...)
		for c, value := range m.X[row*m.Width:][:m.Width] {
			// The last feature is written even if it is 0, so that the width survives.
			if value != 0 || c == m.Width-1 {
				text = appendFloat(append(strconv.AppendInt(append(text, ' '), int64(c+1), 10), ':'), value)
			}
		}
		text, err = flush(w, append(text, '\n'))
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// WriteNPY writes the matrix's values as a NumPy array of float32.
func (m *Matrix) WriteNPY(w io.Writer) (err error) {
	data := npyHeader("<f4", fmt.Sprintf("(%d, %d)", m.Rows(), m.Width))
	for i := 0; i < len(m.X) && err == nil; i++ {
		data, err = flush(w, binary.LittleEndian.AppendUint32(data, math.Float32bits(m.X[i])))
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// WriteNPYLabels writes the matrix's labels as a NumPy array of strings. Saved
// beside NAME.npy as NAME.labels.npy, they are found when that is read.
func (m *Matrix) WriteNPYLabels(w io.Writer) error {
	longest := 1
	for _, label := range m.Labels {
		longest = max(longest, len([]rune(label)))
	}
	data := npyHeader(fmt.Sprint("<U", longest), fmt.Sprintf("(%d,)", len(m.Labels)))
	for _, label := range m.Labels {
		runes := []rune(label)
		for _, r := range append(runes, make([]rune, longest-len(runes))...) {
			data = binary.LittleEndian.AppendUint32(data, uint32(r))
		}
	}
	_, err := w.Write(data)
	return err
}

func npyHeader(kind, shape string) []byte {
	const alignment, prefix = 64, len(npyMagic) + 4
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", kind, shape)
	dict += strings.Repeat(" ", alignment-1-(prefix+len(dict))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(dict))), dict...)
}
