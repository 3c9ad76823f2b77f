// Package safetensors reads and writes the safetensors container: an 8-byte
// header length, a JSON header, and the tensors' little-endian bytes.
package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Limits on a file, far above any model that fits a board.
const (
	MaxHeader = 16 << 20
	MaxData   = 512 << 20
)

const metadataKey = "__metadata__"

// The ways in which reading can fail.
var (
	ErrForeign   = errors.New("not a safetensors file")
	ErrTruncated = errors.New("the file is truncated")
)

// A File is named tensors and text metadata.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Names lists the tensors in sorted order.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.Tensors)) }

// WriteTo writes the file. The same content always gives the same bytes.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	// Wide elements go first, so that every tensor is aligned.
	names := f.Names()
	slices.SortStableFunc(names, func(a, b string) int {
		return elementSize[f.Tensors[b].Type] - elementSize[f.Tensors[a].Type]
	})
	entries := map[string]any{metadataKey: f.Metadata}
	parts := []io.Reader{nil}
	var offset int64
	for _, name := range names {
		t := f.Tensors[name]
		entries[name] = entry{t.Type, t.Shape, [2]int64{offset, offset + int64(len(t.Data))}}
		parts = append(parts, bytes.NewReader(t.Data))
		offset += int64(len(t.Data))
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return 0, err
	}
	header = append(header, strings.Repeat(" ", -len(header)&7)...)
	if len(header) > MaxHeader || offset > MaxData {
		return 0, errTooLarge
	}
	parts[0] = bytes.NewReader(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...))
	return io.Copy(w, io.MultiReader(parts...))
}

var errTooLarge = errors.New("it is over the limit of 512 MB of weights and 16 MB of header")

// Read reads a whole file. Memory grows with the bytes that arrive, never with
// what the header claims.
func Read(r io.Reader) (*File, error) {
	entries, metadata, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	var size, end int64
	for name, e := range entries {
		if !e.consistent() {
			return nil, fmt.Errorf("tensor %q has an unknown type or a size that does not match its shape", name)
		}
		size, end = size+e.Offsets[1]-e.Offsets[0], max(end, e.Offsets[1])
	}
	if end > MaxData {
		return nil, errTooLarge
	}
	if size != end {
		return nil, errors.New("its tensors overlap or leave holes")
	}
	data, err := readExactly(r, end)
	if err != nil {
		return nil, err
	}
	if extra, _ := io.CopyN(io.Discard, r, 1); extra > 0 {
		return nil, errors.New("it has extra bytes at its end")
	}
	file := &File{Metadata: metadata, Tensors: map[string]Tensor{}}
	for name, e := range entries {
		file.Tensors[name] = Tensor{e.Type, e.Shape, data[e.Offsets[0]:e.Offsets[1]]}
	}
	return file, nil
}

// Sniff reports whether a file's first nine bytes or more begin a safetensors file.
func Sniff(start []byte) bool {
	return len(start) > 8 && start[8] == '{' && binary.LittleEndian.Uint64(start)-1 < MaxHeader
}

func readHeader(r io.Reader) (map[string]entry, map[string]string, error) {
	start, err := readExactly(r, 9)
	if errors.Is(err, ErrTruncated) {
		return nil, nil, errors.New("the file is empty or truncated")
	} else if err != nil {
		return nil, nil, err
	}
	if !Sniff(start) {
		return nil, nil, ErrForeign
	}
	rest, err := readExactly(r, int64(binary.LittleEndian.Uint64(start))-1)
	if err != nil {
		return nil, nil, err
	}
	header := append(start[8:], rest...)
	var entries map[string]entry
	var named struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	if json.Unmarshal(header, &entries) != nil || json.Unmarshal(header, &named) != nil {
		return nil, nil, errors.New("its header is damaged")
	}
	delete(entries, metadataKey)
	return entries, named.Metadata, nil
}

func readExactly(r io.Reader, n int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, n))
	if err == nil && int64(len(data)) < n {
		err = ErrTruncated
	}
	return data, err
}

func (e entry) consistent() bool {
	size := int64(elementSize[e.Type])
	for _, n := range e.Shape {
		if n < 0 || n > MaxData {
			return false
		}
		size = min(size*int64(n), 1<<32) // held there, so that the product cannot overflow
	}
	return elementSize[e.Type] > 0 && e.Offsets[0] >= 0 && e.Offsets[1] >= e.Offsets[0] &&
		min(e.Offsets[1]-e.Offsets[0], 1<<32) == size
}
