package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const (
	dialectLines = 200
	dialectBytes = 128 << 10
)

// findDelimiter tries each delimiter on the first lines, and returns the one
// that yields the greatest share of numbers.
func findDelimiter(path string, source textSource) (byte, error) {
	lines, err := firstLines(path, source)
	if err != nil {
		return 0, err
	}
	// Titles and headers come first, so the later lines are the typical ones.
	body := lines[max(len(lines)/2, len(lines)-24):]
	best, bestShare := byte('\t'), 0.0
	for _, delimiter := range []byte("\t;|, ") {
		if share := numericShare(body, delimiter); share > bestShare {
			best, bestShare = delimiter, share
		}
	}
	if best == ',' && isOneColumnWithCommas(lines) {
		return '\t', nil
	}
	return best, nil
}

func firstLines(path string, source textSource) ([][]byte, error) {
	reader, err := openLines(path, source)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	var lines [][]byte
	for size := 0; len(lines) < dialectLines && (size < dialectBytes || len(lines) < 4); {
		line, err := reader.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(bytes.Trim(line, " \t,;")) > 0 && !isComment(line) {
			lines, size = append(lines, bytes.Clone(line)), size+len(line)
		}
	}
	return lines, nil
}

// numericShare is 0 if the delimiter leaves most lines whole.
func numericShare(lines [][]byte, delimiter byte) float64 {
	s := splitter{delimiter: delimiter}
	divided, numbers, all := 0, 0, 0
	for _, line := range lines {
		cells, _ := s.split(line)
		if len(cells) > 1 {
			divided++
		}
		for _, cell := range cells[:min(len(cells), 64)] {
			if !isBlank(cell) {
				all++
			}
			if looksNumeric(cell) || looksLikeClock(cell) {
				numbers++
			}
		}
	}
	if 2*divided <= len(lines) {
		return 0
	}
	// A time of day beside its date makes spaces seem a little better than they are.
	if delimiter == ' ' {
		return 0.99 * float64(numbers) / float64(max(all, 1))
	}
	return float64(numbers) / float64(max(all, 1))
}

// isOneColumnWithCommas tells "12,05" as one number from two columns of integers.
func isOneColumnWithCommas(lines [][]byte) bool {
	first := slices.IndexFunc(lines, looksNumeric)
	if first < 0 || first > len(lines)/2 || first > 0 && bytes.Contains(lines[first-1], []byte(",")) {
		return false
	}
	evidence := false
	for _, line := range lines[first:] {
		line = bytes.TrimSpace(line)
		whole, fraction, found := bytes.Cut(line, []byte(","))
		if !looksNumeric(line) && !isMissing(line) || bytes.Contains(fraction, []byte(",")) || bytes.Contains(line, []byte(".")) {
			return false
		}
		evidence = evidence || !found || string(whole) == "-0" || len(fraction) > 1 && fraction[0] == '0'
	}
	return evidence
}
