package sheet

import (
	"bytes"
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

const (
	dialectLines = 200
	dialectBytes = 128 << 10
)

// findSplitter tries each delimiter on the first lines, and returns the one
// that yields the greatest share of numbers.
func findSplitter(ctx context.Context, path string, source input.Text) (splitter, error) {
	plain, all, err := firstLines(ctx, path, source)
	if err != nil {
		return splitter{}, err
	}
	best, share := bestSplitter(plain)
	if share == 0 && !slices.ContainsFunc(plain, cell.IsNumber) { // every label may begin with #
		best, _ = bestSplitter(all)
	}
	// PhysioNet's exports quote as ARFF does.
	best.singleQuotes = len(plain) > 0 && plain[0][0] == '\'' && bytes.Contains(plain[0], []byte("','"))
	return best, nil
}

func bestSplitter(lines [][]byte) (best splitter, bestShare float64) {
	// Titles and headers come first, so the later lines are the typical ones.
	body := lines[max(len(lines)/2, len(lines)-24):]
	best.delimiter = '\t'
	for _, delimiter := range []byte("\t;|, ") {
		share := numericShare(body, splitter{delimiter: delimiter})
		// Spaces are also found within cells, as in a date and its time or the label "S 1".
		beyondDoubt := share == 1 || bestShare == 0 || best.delimiter == ',' && 0.99*share > bestShare
		if share > bestShare && (delimiter != ' ' || beyondDoubt) {
			best.delimiter, bestShare = delimiter, share
		}
	}
	if best.delimiter != ',' {
		return best, bestShare
	}
	if isOneColumnWithCommas(lines) {
		return splitter{delimiter: '\t'}, 1
	}
	best.spaced = stats.Share(body, hasDecimalCommas) > 0.5
	return best, bestShare
}

// hasDecimalCommas recognises "0, 1,46, 12,45", where a space follows each comma that is a delimiter.
func hasDecimalCommas(line []byte) bool {
	cells := bytes.Split(line, []byte(", "))
	marked := slices.DeleteFunc(slices.Clone(cells), func(text []byte) bool { return !bytes.Contains(bytes.TrimRight(text, ","), []byte(",")) })
	return len(cells) > 1 && stats.Share(marked, func(text []byte) bool { return cell.IsNumber(text) || cell.IsTime(text) }) == 1
}

// firstLines returns some lines that are not blank, without the comments and with them.
func firstLines(ctx context.Context, path string, source input.Text) (plain, all [][]byte, err error) {
	reader, err := input.OpenLines(ctx, path, source)
	if err != nil {
		return nil, nil, err
	}
	defer reader.Close()
	for size := 0; len(plain) < dialectLines && (size < dialectBytes || len(plain) < 4) && reader.Scan(); {
		line := reader.Line
		if len(bytes.Trim(line, " \t,;")) == 0 || IsComment(line) && (len(all) >= dialectLines || len(line) > dialectBytes) {
			continue
		}
		if all = append(all, bytes.Clone(line)); !IsComment(line) {
			plain, size = append(plain, all[len(all)-1]), size+len(line)
		}
	}
	return plain, all, reader.Err
}

// numericShare is 0 if the delimiter leaves most lines whole.
func numericShare(lines [][]byte, s splitter) float64 {
	divided, numbers, all := 0, 0, 0
	for _, line := range lines {
		cells, _ := s.split(line)
		if len(cells) > 1 {
			divided++
		}
		for _, text := range cells[:min(len(cells), 64)] {
			if !cell.IsBlank(text) {
				all++
			}
			if cell.IsNumber(text) || cell.IsTime(text) {
				numbers++
			}
		}
	}
	if 2*divided <= len(lines) {
		return 0
	}
	return float64(numbers) / float64(max(all, 1))
}

// isOneColumnWithCommas tells "12,05" as one number from two columns of integers.
func isOneColumnWithCommas(lines [][]byte) bool {
	first := slices.IndexFunc(lines, cell.IsNumber)
	if first < 0 || first > len(lines)/2 || first > 0 && bytes.Contains(lines[first-1], []byte(",")) {
		return false
	}
	evidence := false
	for _, line := range lines[first:] {
		line = bytes.TrimSpace(line)
		whole, fraction, found := bytes.Cut(line, []byte(","))
		if !cell.IsNumber(line) && !cell.IsMissing(line) || bytes.Contains(fraction, []byte(",")) || bytes.Contains(line, []byte(".")) {
			return false
		}
		// No program writes a whole number as -0 or 05.
		onlyAsDecimal := string(whole) == "-0" || len(fraction) > 1 && fraction[0] == '0'
		evidence = evidence || !found || onlyAsDecimal
	}
	return evidence
}

// IsComment reports whether a line, which is not empty, begins as a comment does.
func IsComment(line []byte) bool {
	if line[0] != '#' {
		return line[0] == '%' || line[0] == '`'
	}
	// A row may open with a spreadsheet's error, such as #N/A.
	if end := bytes.IndexAny(line, ",;|\t "); end > 0 {
		line = line[:end]
	}
	return !cell.IsMissing(line)
}
