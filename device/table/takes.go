package table

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
)

// timedGroupRows is the length of the blocks that keep neighbouring rows of a
// timed table, which resemble each other, on one side of a split.
const timedGroupRows = 32

// TimeBlockPrefix begins the name of each such block.
const TimeBlockPrefix = "#"

// A Take is one of the recordings that a table of samples holds end to end.
type Take struct {
	// Onset is in the time of the annotations. Every take but the first follows a gap.
	Onset float64
	// Subject and Recording are its cells in such columns, or "".
	Subject, Recording string
}

// namesRows reports whether an id changes too often to name a trial or a subject.
func (s *survey) namesRows(t track) bool {
	return t.role == idRole && int64(len(t.runs))*shortestLabelRun > s.rows
}

// idTrack returns the likeliest track with one of the headings, or one with no runs.
func (s *survey) idTrack(keys []string) track {
	for _, c := range s.idColumns() {
		i := slices.IndexFunc(s.tracks, func(t track) bool { return t.column == c && t.runs != nil })
		if i >= 0 && slices.Contains(keys, key(s.columns[c].name)) {
			return s.tracks[i]
		}
	}
	return track{}
}

// at returns the last value at or above a row, or else the first of all.
func (t track) at(row int64) string {
	if t.runs == nil {
		return ""
	}
	return t.runs[max(sort.Search(len(t.runs), func(i int) bool { return t.runs[i].from > row })-1, 0)].text
}

// takes is nil if no column names a subject or a recording.
func (s *survey) takes(index func(row int64) int64) []Take {
	subjects, recordings := s.idTrack(subjectHeadings), s.idTrack(slices.Concat(sessionHeadings, vagueHeadings))
	for _, t := range []*track{&subjects, &recordings} {
		if s.namesRows(*t) {
			t.runs = nil
		}
	}
	runs := slices.Concat(subjects.runs, recordings.runs)
	if len(runs) == 0 {
		return nil
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	takes := []Take{{0, subjects.at(0), recordings.at(0)}}
	for _, r := range runs {
		takes = append(takes, Take{float64(index(r.from)) / cmp.Or(s.timing.rate, 1), subjects.at(r.from), recordings.at(r.from)})
	}
	return slices.CompactFunc(takes, func(a, b Take) bool { return a.Subject == b.Subject && a.Recording == b.Recording })
}

// checkUnmixed refuses rows that go back and forth between people.
func (s *survey) checkUnmixed() error {
	t := s.idTrack(subjectHeadings)
	people := map[string]bool{}
	for _, r := range t.runs {
		people[r.text] = true
	}
	if s.namesRows(t) && len(people) > 1 && len(t.runs) > 2*len(people) {
		return fmt.Errorf("%s: its rows go back and forth between the values of %s, so they are no one signal; sort them by that column, or give --rows features if each row is an example",
			s.path, s.columnName(t.column))
	}
	return nil
}

// idColumns lists the columns of ids, the likeliest to name a subject first.
func (p *plan) idColumns() []int {
	return slices.SortedStableFunc(slices.Values(p.all(idRole)), func(a, b int) int { return p.columns[a].rank - p.columns[b].rank })
}

// groupRows says where a matrix's rows came from, given the cells of its idColumns.
func (p *plan) groupRows(m *Matrix, ids [][]string) {
	if len(ids) > 0 {
		m.IDs = orNil(ids[0])
	}
	m.Groups = m.IDs
	switch {
	case m.IDs == nil:
		m.Groups = p.timeBlocks(m.Rows())
	case p.group != nil:
		m.Groups = make([]string, len(m.IDs))
		for row, id := range m.IDs {
			m.Groups[row] = p.group(id)
		}
	case !varies(m.IDs):
		if i := slices.IndexFunc(ids, varies); i >= 0 {
			m.Subgroups = ids[i]
		} else {
			m.Subgroups = p.timeBlocks(m.Rows())
		}
	}
}

func varies(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return cell != cells[0] })
}

// timeBlocks is nil unless the rows have times, and are many.
func (p *plan) timeBlocks(rows int) (blocks []string) {
	if p.best(clockRole) >= 0 && rows >= 10*timedGroupRows {
		for row := range rows {
			blocks = append(blocks, TimeBlockPrefix+strconv.Itoa(row/timedGroupRows))
		}
	}
	return blocks
}
