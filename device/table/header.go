package table

import (
	"slices"
	"strconv"
	"strings"
)

// findHeader sorts the rows above the data into titles, header and units, and
// returns the rest.
func (s *sheet) findHeader(rows []headRow) []headRow {
	if len(rows) == 0 {
		return nil
	}
	body := rows[len(rows)/2:]
	values := median(body, func(r headRow) int { return r.values })
	width := median(body, func(r headRow) int { return r.values + r.words })
	first := slices.IndexFunc(rows, func(r headRow) bool {
		return r.values > 0 && 4*r.values >= 3*values && !isNumbering(r, body)
	})
	if first < 0 || values == 0 {
		return nil
	}
	header := pickHeader(rows[:first], body, width)
	if header >= 0 {
		s.header, first = cleanNames(rows[header].cells), header+1
		s.skip = rows[header].last
		if first+1 < len(rows) && isUnitRow(rows[first]) {
			s.units, s.skip = rows[first].cells, rows[first].last
			first++
		}
	} else {
		// A row with several numbers is damaged data, which must not pass as a title.
		for first > 0 && (rows[first-1].values > 1 || rows[first-1].words == 0) {
			first--
		}
		header, s.skip = first, rows[first].above
		s.header = s.commentedHeader(width)
	}
	for _, row := range rows[:header] {
		s.titles = append(s.titles, strings.TrimRight(strings.Join(row.cells, ","), ","))
	}
	return rows[first:]
}

// pickHeader returns the fullest of the rows above the data, or -1 if none names
// most columns.
func pickHeader(above, body []headRow, width int) int {
	usualWords := median(body, func(r headRow) int { return r.words })
	header, most := -1, 0
	for i, row := range above {
		named := row.words
		if isNumbering(row, body) {
			named += row.values
		} else if row.values > 0 && row.words-usualWords <= row.values {
			continue // data, with a fault
		}
		// One word heads a table of one column, or of that and pandas' index.
		full := 2*(named+1) > width && (named > 1 || width == 1 || len(row.cells) > 1 && row.cells[0] == "")
		if full && named >= most && !isMetadata(row) && (header < 0 || !isUnitRow(row)) {
			header, most = i, named
		}
	}
	return header
}

// isMetadata recognises a line of key:value pairs, as Emotiv's programs write.
func isMetadata(row headRow) bool {
	pairs := 0
	for _, cell := range row.cells {
		if key, value, found := strings.Cut(cell, ":"); found && value != "" && len(key) > 3 && key != "Unnamed" {
			pairs++
		}
	}
	return 2*pairs > row.words
}

// isNumbering recognises the header 0, 1, 2… that pandas gives unnamed columns.
func isNumbering(row headRow, body []headRow) bool {
	if row.above >= body[0].above || !countsUp(row.cells) {
		return false
	}
	return !slices.ContainsFunc(body, func(r headRow) bool { return countsUp(r.cells) })
}

func countsUp(cells []string) bool {
	count, next := 0, -1
	for _, cell := range cells {
		n, err := strconv.Atoi(cell)
		switch {
		case err != nil && looksNumeric([]byte(cell)):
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

// isUnitRow recognises a row without numbers that has a unit, brackets or a dash.
func isUnitRow(row headRow) bool {
	units, others := 0, 0
	for _, cell := range row.cells {
		switch bare := strings.Trim(cell, "()[]"); {
		case looksNumeric([]byte(cell)):
			return false
		case unitScale(bare) != 0, clockScale(bare) != 0, len(bare) == len(cell)-2, cell == "-":
			units++
		case cell != "":
			others++
		}
	}
	return units > 0 && units >= others
}

// commentedHeader finds the header that numpy.savetxt writes behind "# ".
func (s *sheet) commentedHeader(width int) []string {
	if len(s.titles) == 0 || width < 2 {
		return nil
	}
	last := s.titles[len(s.titles)-1]
	cells, _ := s.splitter.split([]byte(strings.TrimLeft(last, "# ")))
	row := newHeadRow(cells, 0, 0)
	if last[0] != '#' || row.words != width || isMetadata(row) {
		return nil
	}
	return cleanNames(row.cells)
}

func cleanNames(cells []string) []string {
	var names []string
	for _, cell := range cells {
		cell = strings.TrimPrefix(cell, "\ufeff")
		names = append(names, unguard(strings.Join(strings.Fields(cell), " ")))
	}
	for len(names) > 1 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}
