package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// findHeader sorts the rows above the data into titles, header and units, and
// returns the rest.
func (s *Sheet) findHeader(rows []headRow) []headRow {
	if len(rows) == 0 {
		return nil
	}
	body := rows[len(rows)/2:]
	values := stats.MedianOf(body, func(r headRow) int { return r.values })
	width := stats.MedianOf(body, func(r headRow) int { return r.values + r.words })
	first := slices.IndexFunc(rows, func(r headRow) bool {
		return r.values > 0 && 4*r.values >= 3*values && !isNumbering(r, body)
	})
	if first < 0 || values == 0 {
		return nil
	}
	header := pickHeader(rows[:first], body, width)
	if header >= 0 {
		s.Header, first = cleanNames(rows[header].cells), header+1
		s.skip = rows[header].last
		if first+1 < len(rows) && IsUnitRow(rows[first].cells) {
			s.Units, s.skip = rows[first].cells, rows[first].last
			first++
		}
	} else {
		// A row with several numbers is damaged data, which must not pass as a title.
		for first > 0 && (rows[first-1].values > 1 || rows[first-1].words == 0) {
			first--
		}
		header, s.skip = first, rows[first].above
		s.Header = s.commentedHeader(width)
	}
	for _, row := range rows[:header] {
		s.Titles = append(s.Titles, strings.TrimRight(strings.Join(row.cells, ","), ","))
	}
	return rows[first:]
}

// pickHeader returns the fullest of the rows above the data, or -1 if none names
// most columns.
func pickHeader(above, body []headRow, width int) int {
	usualWords := stats.MedianOf(body, func(r headRow) int { return r.words })
	header, most := -1, 0
	for i, row := range above {
		named := row.words
		if isNumbering(row, body) {
			named += row.values
		} else if row.values > 0 && row.words-usualWords <= row.values {
			continue // data, with a fault
		}
		// One word heads a table of one column, or of that and pandas' index.
		oneWordServes := width == 1 || len(row.cells) > 1 && row.cells[0] == ""
		full := 2*(named+1) > width && (named > 1 || oneWordServes)
		unitsOfHeader := header >= 0 && IsUnitRow(row.cells)
		if full && named >= most && !isMetadata(row) && !unitsOfHeader {
			header, most = i, named
		}
	}
	return header
}

// isMetadata recognises a line of key:value pairs, as Emotiv's programs write.
func isMetadata(row headRow) bool {
	pairs := 0
	for _, text := range row.cells {
		if key, value, found := strings.Cut(text, ":"); found && value != "" && len(key) > 3 && key != "Unnamed" {
			pairs++
		}
	}
	return 2*pairs > row.words
}

// isNumbering recognises a header that numbers its columns, as pandas and EDFbrowser write.
func isNumbering(row headRow, body []headRow) bool {
	if row.above >= body[0].above || slices.ContainsFunc(body, func(r headRow) bool { return CountsUp(r.cells) }) {
		return false
	}
	// Below a word, numbers show that even a short count is no data.
	headed := isWord([]byte(row.cells[0])) && !isWord([]byte(body[0].cells[0]))
	return CountsUp(row.cells) || headed && len(row.cells) > 1 && CountsUp(append([]string{"", "0"}, row.cells[1:]...)) && row.values > 0
}

// CountsUp reports whether headings are only the numbers of their columns.
func CountsUp(cells []string) bool {
	count, next := 0, -1
	for _, text := range cells {
		n, err := strconv.Atoi(text)
		switch {
		case err != nil && cell.IsNumber([]byte(text)):
			return false
		case err != nil:
		case n == next, next < 0 && (n == 0 || n == 1 && len(cells) > 5):
			count, next = count+1, n+1
		default:
			return false
		}
	}
	return count >= 3 || count >= 1 && cells[0] == ""
}

// IsUnitRow recognises a row without numbers that has a unit, brackets or a dash.
func IsUnitRow(cells []string) bool {
	units, others := 0, 0
	for _, text := range cells {
		switch bare := strings.Trim(text, "()[]"); {
		case cell.IsNumber([]byte(text)):
			return false
		case cell.Microvolts(bare) != 0, cell.Seconds(bare) != 0, len(bare) == len(text)-2, text == "-":
			units++
		case text != "":
			others++
		}
	}
	return units > 0 && units >= others
}

// commentedHeader finds the header that numpy.savetxt writes behind "# ".
func (s *Sheet) commentedHeader(width int) []string {
	if len(s.Titles) == 0 || width < 2 {
		return nil
	}
	last := s.Titles[len(s.Titles)-1]
	cells, _ := s.splitter.split([]byte(strings.TrimLeft(last, "# ")))
	row := newHeadRow(cells, 0, 0)
	if last[0] != '#' || row.words != width || isMetadata(row) {
		return nil
	}
	return cleanNames(row.cells)
}

func cleanNames(cells []string) []string {
	var names []string
	for _, text := range cells {
		text = strings.TrimPrefix(text, "\ufeff")
		names = append(names, dataset.UnguardFormula(strings.Join(strings.Fields(text), " ")))
	}
	for len(names) > 1 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}
