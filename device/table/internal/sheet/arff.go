package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// readARFFHeader reads the attributes, and finds the delimiter.
func (s *Sheet) readARFFHeader(ctx context.Context) error {
	lines, err := input.OpenLines(ctx, s.Path, s.text)
	if err != nil {
		return err
	}
	defer lines.Close()
	for lines.Scan() {
		switch line := bytes.TrimSpace(lines.Line); {
		case len(line) == 0 || IsComment(line):
		case s.skip > 0: // Weka takes tabs and spaces in place of commas.
			if line[0] != '{' && s.Width > 1 && !bytes.Contains(line, []byte(",")) {
				s.splitter.delimiter = ' '
			}
			return nil
		case cell.HasPrefixFold(line, "@attribute"):
			if err := s.addAttribute(bytes.TrimSpace(line[len("@attribute"):])); err != nil {
				return input.LineErrorf(s.Path, lines.Number, "%w", err)
			}
		case cell.HasPrefixFold(line, "@data") && s.Header == nil:
			return input.LineErrorf(s.Path, lines.Number, "@data comes before any @attribute")
		case cell.HasPrefixFold(line, "@data"):
			s.skip, s.Width = lines.Number, len(s.Header)
		}
	}
	return cmp.Or(lines.Err, fmt.Errorf("%s %w: it has no @data line with rows below it", s.Path, ErrNoData))
}

func (s *Sheet) addAttribute(text []byte) error {
	if len(s.Header) == MaxColumns {
		return fmt.Errorf("more attributes than the limit of %d", MaxColumns)
	}
	declaration, list, nominal := bytes.Cut(text, []byte("{"))
	words, _ := (&splitter{delimiter: ' ', singleQuotes: true}).split(declaration)
	if len(words) == 0 || len(words) == 1 && !nominal {
		return errors.New("an attribute needs a name and a type")
	}
	if !nominal && bytes.EqualFold(words[1], []byte("relational")) {
		return errors.New("relational attributes are not supported")
	}
	var values []string
	if nominal {
		list, _, _ = bytes.Cut(list, []byte("}"))
		cells, _ := s.splitter.split(list)
		values = append([]string{}, newHeadRow(cells, 0, 0).cells...)
	}
	s.Header = append(s.Header, string(words[0]))
	s.Nominal = append(s.Nominal, values)
	return nil
}

// expandSparse reads a row such as {1 0.5, 7 yes}. What it leaves out is 0, or a
// nominal attribute's first value.
func (r *Rows) expandSparse(line []byte) ([][]byte, error) {
	cells := r.splitter.cells[:0]
	zero := []byte("0")
	for _, values := range r.Nominal {
		if len(values) > 0 {
			cells = append(cells, []byte(values[0]))
		} else {
			cells = append(cells, zero)
		}
	}
	inner, _, closed := bytes.Cut(bytes.TrimSpace(line)[1:], []byte("}"))
	if !closed {
		return nil, r.Errorf("a sparse row lacks its closing brace")
	}
	for pair := range bytes.SplitSeq(inner, []byte(",")) {
		if pair = bytes.TrimSpace(pair); len(pair) == 0 {
			continue
		}
		end := max(0, bytes.IndexAny(pair, " \t"))
		c, ok := cell.Digits(pair[:end])
		if !ok || c >= len(cells) {
			return nil, r.Errorf("%.40q is not an attribute's index and a value", pair)
		}
		cells[c] = bytes.Trim(pair[end:], " \t'\"")
	}
	return cells, nil
}
