package graph

import (
	"errors"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Limits on a file, far above any network that fits a board.
const (
	MaxBytes  = 512 << 20
	MaxValues = MaxBytes / 4
	// maxParts bounds the fields that are not floating-point numbers, each of
	// which takes far more memory than file.
	maxParts = 200_000
)

var (
	errMalformed = errors.New("it is damaged, cut short, or not an ONNX file")
	// ErrTooLarge is the error for a model past MaxBytes or MaxValues.
	ErrTooLarge     = fmt.Errorf("it is over the limit of %d MB of weights", MaxBytes>>20)
	errTooManyParts = fmt.Errorf("its graph is over the limit of %d parts", maxParts)
)

// A field is a number, or else bytes.
type field struct {
	id    protowire.Number
	kind  protowire.Type
	value uint64
	data  []byte
}

// A scanner keeps its first error, and yields nothing after it.
type scanner struct {
	err   error
	parts int
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) count() {
	if s.parts++; s.parts > maxParts {
		s.fail(errTooManyParts)
	}
}

func (s *scanner) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && s.err == nil {
			id, kind, n := protowire.ConsumeTag(message)
			if n < 0 {
				s.fail(errMalformed)
				return
			}
			f := field{id: id, kind: kind}
			if message = s.consume(&f, message[n:]); s.err != nil || !yield(f) {
				return
			}
		}
	}
}

// consume fills in a field's content, and returns what follows it.
func (s *scanner) consume(f *field, message []byte) []byte {
	n := -1
	switch f.kind {
	case protowire.VarintType:
		s.count()
		f.value, n = protowire.ConsumeVarint(message)
	case protowire.BytesType:
		s.count()
		f.data, n = protowire.ConsumeBytes(message)
	case protowire.Fixed32Type, protowire.Fixed64Type:
		// As bytes, a lone float reads just as a packed list of them does.
		if n = protowire.ConsumeFieldValue(f.id, f.kind, message); n >= 0 {
			f.data = message[:n]
		}
	}
	if n < 0 {
		s.fail(errMalformed)
		return nil
	}
	return message[n:]
}

// child returns the last field with the given number.
func (s *scanner) child(message []byte, id protowire.Number) (last field) {
	for f := range s.fields(message) {
		if f.id == id {
			last = f
		}
	}
	return last
}

// appendInts takes one integer, or a packed list.
func (s *scanner) appendInts(dst []int64, f field) []int64 {
	if f.kind == protowire.VarintType {
		return append(dst, int64(f.value))
	}
	for list := f.data; len(list) > 0 && s.err == nil; {
		item := field{kind: protowire.VarintType}
		list = s.consume(&item, list)
		dst = append(dst, int64(item.value))
	}
	return dst
}
