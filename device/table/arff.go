package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// readARFFHeader reads the attributes, up to the @data line.
func (s *sheet) readARFFHeader() error {
	s.splitter, s.notation.point = splitter{delimiter: ',', arff: true}, true
	lines, err := openLines(s.path, s.text)
	if err != nil {
		return err
	}
	defer lines.close()
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s %w: it has no @data line", s.path, ErrNoData)
		} else if err != nil {
			return err
		}
		switch line = bytes.TrimSpace(line); {
		case hasPrefixFold(line, "@attribute"):
			if err := s.addAttribute(bytes.TrimSpace(line[len("@attribute"):])); err != nil {
				return lineErrorf(s.path, lines.line, "%w", err)
			}
		case hasPrefixFold(line, "@data") && s.header == nil:
			return lineErrorf(s.path, lines.line, "@data comes before any @attribute")
		case hasPrefixFold(line, "@data"):
			s.skip, s.width = lines.line, len(s.header)
			return s.findARFFDelimiter(lines)
		}
	}
}

// findARFFDelimiter allows for the tabs and spaces that Weka takes in place of commas.
func (s *sheet) findARFFDelimiter(lines *lineReader) error {
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) > 0 && !isComment(line) {
			if line[0] != '{' && s.width > 1 && !bytes.Contains(line, []byte(",")) {
				s.splitter.delimiter = ' '
			}
			return nil
		}
	}
}

func (s *sheet) addAttribute(text []byte) error {
	if len(s.header) == maxColumns {
		return fmt.Errorf("more attributes than the limit of %d", maxColumns)
	}
	declaration, list, nominal := bytes.Cut(text, []byte("{"))
	words, _ := (&splitter{delimiter: ' ', arff: true}).split(declaration)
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
	s.header = append(s.header, string(words[0]))
	s.nominal = append(s.nominal, values)
	return nil
}

// expandSparse reads a row such as {1 0.5, 7 yes}. What it leaves out is 0, or a
// nominal attribute's first value.
func (r *rowReader) expandSparse(line []byte) ([][]byte, error) {
	r.dense = r.dense[:0]
	zero := []byte("0")
	for _, values := range r.nominal {
		if len(values) > 0 {
			r.dense = append(r.dense, []byte(values[0]))
		} else {
			r.dense = append(r.dense, zero)
		}
	}
	inner, _, closed := bytes.Cut(bytes.TrimSpace(line)[1:], []byte("}"))
	if !closed {
		return nil, r.errorf("a sparse row lacks its closing brace")
	}
	for pair := range bytes.SplitSeq(inner, []byte(",")) {
		if pair = bytes.TrimSpace(pair); len(pair) == 0 {
			continue
		}
		end := max(0, bytes.IndexAny(pair, " \t"))
		c, ok := parseDigits(pair[:end])
		if !ok || c >= len(r.dense) {
			return nil, r.errorf("%.40q is not an attribute's index and a value", pair)
		}
		r.dense[c] = bytes.Trim(pair[end:], " \t'\"")
	}
	r.splitter.cells = append(r.splitter.cells[:0], r.dense...)
	return r.splitter.cells, nil
}
