package table

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

func (t track) isIdentifier() bool {
	return t.role == schema.Subject || t.role == schema.Recording || t.role == schema.Block
}

// namesRows reports whether an identifier changes too often to name a trial or a subject.
func (s *survey) namesRows(t track) bool { return int64(len(t.runs))*schema.ShortestRun > s.rows }

// newStarts returns a break for each change of an identifier.
func (s *survey) newStarts() (jumps []timeline.Jump) {
	for _, t := range s.tracks {
		if t.isIdentifier() && len(t.runs) > 1 && !s.namesRows(t) {
			cause := "a new " + s.Columns[t.column].Name
			for _, r := range t.runs[1:] {
				jumps = append(jumps, timeline.Jump{Row: r.from, Cause: cause})
			}
		}
	}
	return jumps
}

// bestTrack returns the likeliest track with a role, or one with no runs.
func (s *survey) bestTrack(role schema.Role) track {
	if i := slices.IndexFunc(s.tracks, func(t track) bool { return t.role == role && t.runs != nil }); i >= 0 {
		return s.tracks[i]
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
func (s *survey) takes() []Take {
	subjects, recordings := s.bestTrack(schema.Subject), s.bestTrack(schema.Recording)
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
		takes = append(takes, Take{s.seconds(r.from), subjects.at(r.from), recordings.at(r.from)})
	}
	return slices.CompactFunc(takes, func(a, b Take) bool { return a.Subject == b.Subject && a.Recording == b.Recording })
}

// checkUnmixed refuses rows that go back and forth between people.
func (s *survey) checkUnmixed() error {
	t := s.bestTrack(schema.Subject)
	people := map[string]bool{}
	for _, r := range t.runs {
		people[r.text] = true
	}
	if s.namesRows(t) && len(people) > 1 && len(t.runs) > 2*len(people) {
		return fmt.Errorf("%s: its rows go back and forth between the values of %s, so they are no one signal; sort them by that column, or give Options.Rows features if each row is an example",
			s.Path, s.ColumnName(t.column))
	}
	return nil
}
