// Package array reads NumPy's npy files and the IDX files of MNIST.
package array

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// NPYMagic begins an npy file.
const NPYMagic = "\x93NUMPY"

// idxTypes gives IDX's element types in NumPy's notation.
var idxTypes = [256]string{8: ">u1", 9: ">i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}

// An Array is the content of an IDX or npy file. Its first axis counts rows, and
// the others make up a row.
type Array struct {
	Shape       []int64
	Rows, Width int

	path        string
	in          *input.Input
	kind        byte // NumPy's letter: b, u, i, f, S or U
	size        int  // bytes in an element
	bigEndian   bool
	columnMajor bool
	// data holds the elements in hand: all of them, or one block.
	data []byte
}

// IsIDX recognises the start of an IDX file.
func IsIDX(head []byte) bool {
	return len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != "" && head[3] > 0
}

// Open reads up to the first element. With timeFirst, the longer of two axes
// counts the rows. The caller may then read the elements once, and must Close.
func Open(ctx context.Context, path string, timeFirst bool) (*Array, error) {
	in, err := input.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	a := &Array{path: path, in: in}
	if err := a.describe(timeFirst); err != nil {
		in.Close()
		return nil, err
	}
	return a, nil
}

// Close closes the file.
func (a *Array) Close() error { return a.in.Close() }

// load takes all the elements in hand.
func (a *Array) load() error {
	if err := input.CheckMemory(a.path, a.bytes()); err != nil {
		return err
	}
	a.data = make([]byte, 0, a.bytes())
	return a.readBlocks(func(block []byte) { a.data = append(a.data, block...) })
}

func (a *Array) describe(timeFirst bool) error {
	if err := a.readHeader(a.in); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s is cut short in its header", a.path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", a.path, err)
	}
	if timeFirst && len(a.Shape) == 2 && a.Shape[0] < a.Shape[1] {
		slices.Reverse(a.Shape)
		a.columnMajor = !a.columnMajor
	}
	width := int64(1)
	for _, n := range a.Shape[1:] {
		width = min(width*min(n, math.MaxInt32), math.MaxInt32)
	}
	if a.Shape[0] == 0 || width == 0 {
		return fmt.Errorf("%s %w: its shape is %v", a.path, sheet.ErrNoData, a.Shape)
	}
	if err := sheet.CheckSize(a.path, a.Shape[0], width); err != nil {
		return err
	}
	a.Rows, a.Width = int(a.Shape[0]), int(width)
	if a.bytes() > a.in.Room() {
		return a.cutShort()
	}
	return nil
}

func (a *Array) bytes() int64 { return int64(a.Rows) * int64(a.Width) * int64(a.size) }

func (a *Array) cutShort() error {
	return fmt.Errorf("%s is cut short: its header claims %d rows of %d values, which is more than it holds", a.path, a.Rows, a.Width)
}

// readBlocks passes the elements to use, in blocks that it reuses.
func (a *Array) readBlocks(use func(block []byte)) error {
	const blockBytes = 1 << 18
	block := make([]byte, min(a.bytes(), int64(blockBytes/a.size*a.size)))
	for left := a.bytes(); left > 0; left -= int64(len(block)) {
		block = block[:min(left, int64(len(block)))]
		if _, err := io.ReadFull(a.in, block); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return a.cutShort()
		} else if err != nil {
			return err
		}
		use(block)
	}
	// Asking for a byte too many makes gzip reach its checksum.
	_, err := io.Copy(io.Discard, io.LimitReader(a.in, 1))
	return err
}

func (a *Array) readHeader(r io.Reader) error {
	var magic [4]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return err
	}
	if magic[0] != 0 {
		return a.readNPYHeader(r)
	}
	shape := make([]uint32, max(1, magic[3]))
	if err := binary.Read(r, binary.BigEndian, shape); err != nil {
		return err
	}
	for _, n := range shape {
		a.Shape = append(a.Shape, int64(n))
	}
	return a.setType(idxTypes[magic[2]])
}

func (a *Array) readNPYHeader(r io.Reader) error {
	var rest [8]byte // "PY", the version, and a length of two bytes or four
	if _, err := io.ReadFull(r, rest[:6]); err != nil {
		return err
	}
	if rest[2] > 1 {
		if _, err := io.ReadFull(r, rest[6:]); err != nil {
			return err
		}
	}
	length := binary.LittleEndian.Uint32(rest[4:])
	if length > math.MaxUint16 {
		return fmt.Errorf("the npy header claims %d bytes", length)
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return err
	}
	dict := strings.NewReplacer(" ", "", `"`, "'").Replace(string(header))
	a.columnMajor = strings.Contains(dict, "'fortran_order':True")
	for field := range strings.SplitSeq(strings.TrimSuffix(cell.Between(dict, "'shape':(", ")"), ","), ",") {
		n, err := strconv.ParseUint(strings.TrimSuffix(field, "L"), 10, 63)
		if err != nil {
			return errors.New("the npy header gives no shape with rows")
		}
		a.Shape = append(a.Shape, int64(n))
	}
	return a.setType(cell.Between(dict, "'descr':'", "'"))
}

func (a *Array) setType(name string) error {
	if len(name) > 2 {
		a.bigEndian, a.kind = name[0] == '>', name[1]
		a.size, _ = cell.Digits([]byte(name[2:]))
	}
	switch {
	case strings.IndexByte("bui", a.kind) >= 0 && slices.Contains([]int{1, 2, 4, 8}, a.size):
	case a.kind == 'f' && slices.Contains([]int{2, 4, 8}, a.size):
	case a.kind == 'S' && a.size > 0 && a.size <= 1024:
	case a.kind == 'U' && a.size > 0 && a.size <= 1024:
		a.size *= 4
	default:
		return fmt.Errorf("elements of type %.20q are not supported; save plain numbers or strings, not objects or records", name)
	}
	return nil
}

func (a *Array) isText() bool { return a.kind == 'S' || a.kind == 'U' }

// word returns size bytes at an offset as an unsigned integer.
func (a *Array) word(offset, size int) (word uint64) {
	for i, b := range a.data[offset : offset+size] {
		if a.bigEndian {
			word = word<<8 | uint64(b)
		} else {
			word |= uint64(b) << (8 * i)
		}
	}
	return word
}

// number returns element i in the file's order.
func (a *Array) number(i int) float64 {
	word := a.word(i*a.size, a.size)
	switch {
	case a.kind == 'i':
		unused := 64 - 8*a.size
		return float64(int64(word<<unused) >> unused)
	case a.kind != 'f':
		return float64(word)
	case a.size == 8:
		return math.Float64frombits(word)
	case a.size == 4:
		return float64(math.Float32frombits(uint32(word)))
	}
	return halfFloat(word)
}

func halfFloat(word uint64) float64 {
	sign, exponent, fraction := 1-2*float64(word>>15), int(word>>10&31), float64(word&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

func (a *Array) text(i int) string {
	if a.kind == 'S' {
		return strings.ToValidUTF8(string(bytes.TrimRight(a.data[i*a.size:][:a.size], "\x00")), "\ufffd")
	}
	runes := make([]rune, a.size/4)
	for j := range runes {
		runes[j] = rune(a.word(i*a.size+4*j, 4))
	}
	return strings.TrimRight(string(runes), "\x00")
}

// NPYHeader begins a row-major array, given its type and shape as NumPy writes them.
func NPYHeader(kind, shape string) []byte {
	const alignment, prefix = 64, len(NPYMagic) + 4
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", kind, shape)
	dict += strings.Repeat(" ", alignment-1-(prefix+len(dict))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(NPYMagic+"\x01\x00"), uint16(len(dict))), dict...)
}
