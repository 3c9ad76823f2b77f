// Package schema decides what a sheet's columns and rows are: which columns are
// channels or features, the clock, the counter, labels and identifiers, and whether
// rows are samples or examples. It keeps the reason for each column that it leaves out.
package schema

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

// Rows says what the rows of a sheet are.
type Rows string

// The kinds of row.
const (
	Samples  Rows = "samples"
	Windows  Rows = "windows"
	Features Rows = "features"
)

// A Request is what the user and the model say about a sheet. The fields are those
// of table.Options.
type Request struct {
	Rate, PreferRate float64
	Channels, Prefer []string
	Rows             Rows
	LabelColumn      string
	Target           string
	Width            int
	Warnf            func(format string, args ...any)
}

// A Column is what has been made of one column of a sheet.
type Column struct {
	Name, Unit string
	Role       Role
	// Rank orders columns of one role, best first.
	Rank int
	// Text is set if the sampled cells are mostly words.
	Text bool
	// Rewrite, if set, gives a row's marker another text, or drops it by returning "".
	Rewrite func(text string, cells [][]byte) string

	// why says why the column is left out, where its role does not.
	why string
	// empty is set if all the sampled cells are blank, occasional if most are, and sparse if any is.
	empty, occasional, sparse bool
	codes                     *codes
}

// A Schema says how to read a sheet.
type Schema struct {
	*sheet.Sheet
	Columns []Column
	Rows    Rows
	// Picks are the columns that become channels or features, and Names their
	// names, or nil.
	Picks []int
	Names []string
	// Rate is the rate that the file states, or 0.
	Rate float64
	// GuessedLabel is set if neither a heading nor the user named the labels.
	GuessedLabel bool
	// Unsure is set if only the user can say which columns are EEG.
	Unsure error
	Export
}

// An Export is how the files of one program depart from a plain table.
type Export struct {
	// Program is "" for a plain table.
	Program string
	// UsualRate is the rate of the program's files, which do not state it.
	UsualRate float64
	// ZeroRows is set if a row of zeros, which a stream starts with, is no sample.
	ZeroRows bool
	// Inputs is set if the channels are a board's numbered inputs, in order.
	Inputs bool
	// WallClock is set if times are a computer's, so that they give the rate only roughly.
	WallClock bool
	// Slow is the advice for a rate too low for EEG.
	Slow string
	// RecordingOf, if set, finds a row's recording in its best identifier.
	RecordingOf func(id string) string
}

// New gives each column the role that its heading implies.
func New(from *sheet.Sheet) *Schema {
	s := &Schema{Sheet: from, Columns: make([]Column, from.Width)}
	s.Rate = s.statedRate()
	for c := range s.Columns {
		col := &s.Columns[c]
		if s.Header != nil {
			col.Name, col.Unit = cell.CutUnit(s.Header[c])
			col.Role, col.Rank = roleOf(col.Name)
		}
		// A measurement in volts is a channel, whatever it is called.
		if cell.Microvolts(col.Unit) != 0 {
			col.Role = Value
		}
		if c < len(s.Units) && col.Unit == "" {
			col.Unit = strings.Trim(s.Units[c], "()[]")
		}
		present, numbers := 0, 0
		for _, row := range s.Sample {
			if cell.IsNumber([]byte(row[c])) {
				present, numbers = present+1, numbers+1
			} else if !cell.IsMissing([]byte(row[c])) {
				present++
			}
		}
		col.Text = 10*numbers < present
		col.empty, col.occasional, col.sparse = present == 0, 2*present < len(s.Sample), present < len(s.Sample)
		if c < len(s.Nominal) && s.Nominal[c] != nil && c == s.Width-1 {
			col.Role, col.Rank = Label, -1
		}
	}
	// Beside x and z, y is an axis.
	if y := s.Named("y"); y >= 0 && s.Named("x") >= 0 && s.Named("z") >= 0 {
		s.Columns[y].Role = Aux
	}
	return s
}

// Settle chooses the labels, the kind of row, and the channels or features.
func (s *Schema) Settle(ctx context.Context, r Request) error {
	if s.Program == "" {
		s.checkRoles()
	}
	if err := s.chooseLabel(ctx, r); err != nil {
		return err
	}
	if s.Rows = cmp.Or(r.Rows, s.Rows); s.Rows == "" {
		s.Rows = s.judgeRows(r)
	}
	if s.Rows != Samples {
		s.settleExamples(r)
	} else if s.Unsure == nil {
		if err := s.settleSignal(ctx, r); err != nil {
			return err
		}
	}
	if err := s.pick(r); err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	lost := slices.DeleteFunc(s.All(Ignored), func(c int) bool { return !s.Columns[c].empty || !s.Columns[c].isChannel() })
	if len(lost) > 0 && len(r.Channels) == 0 && len(r.Prefer) == 0 {
		r.Warnf("%s: left out for being empty: %s", s.Path, s.List(lost))
	}
	return s.checkPicks()
}

// Named returns the first column whose name has the given cell.Key, or -1.
func (s *Schema) Named(key string) int {
	return slices.IndexFunc(s.Columns, func(col Column) bool { return cell.Key(col.Name) == key })
}

// Best returns the likeliest column for a role, or -1.
func (s *Schema) Best(r Role) int {
	if ranked := s.Ranked(r); ranked != nil {
		return ranked[0]
	}
	return -1
}

// Ranked lists the columns that have any of the roles, by role and then the likeliest first.
func (s *Schema) Ranked(roles ...Role) []int {
	return slices.SortedStableFunc(slices.Values(s.All(roles...)), func(a, b int) int {
		return cmp.Or(cmp.Compare(s.Columns[a].Role, s.Columns[b].Role), s.Columns[a].Rank-s.Columns[b].Rank)
	})
}

// All lists the columns that have any of the roles.
func (s *Schema) All(roles ...Role) []int {
	var found []int
	for c, col := range s.Columns {
		if slices.Contains(roles, col.Role) {
			found = append(found, c)
		}
	}
	return found
}

// Asides lists the columns that may have a row to themselves, as events and slower
// sensors do. Only with a clock can such a row be told from a lost sample.
func (s *Schema) Asides() []int {
	if s.Best(Clock) < 0 {
		return nil
	}
	return append(slices.DeleteFunc(s.All(Aux, Ignored, Label, Marker), func(c int) bool { return !s.Columns[c].sparse }), s.All(Onset)...)
}

// statedRate finds the rate in a title such as "Sample Rate = 250 Hz".
func (s *Schema) statedRate() float64 {
	for _, title := range s.Titles {
		match := rateTitle.FindStringSubmatch(title)
		if match == nil {
			continue
		}
		rate, err := s.Notation.Parse([]byte(match[1]))
		if match[2] != "" {
			rate *= 1000
		}
		if err == nil && rate > 0 && rate <= timeline.FastestRate {
			return rate
		}
	}
	return 0
}

var rateTitle = regexp.MustCompile(`(?i)(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|sampling:|sfreq)(?:[ _]?\(hz\))?[\s:=,;]*(?:eeg_)?(\d+(?:[.,]\d+)*)\s*(khz)?`)

// ColumnNames is nil if the columns have no names but the numbers that pandas gives.
func (s *Schema) ColumnNames() []string {
	names := make([]string, s.Width)
	for c, col := range s.Columns {
		names[c] = col.Name
	}
	if strings.Join(names, "") == "" || sheet.CountsUp(names) {
		return nil
	}
	return names
}

// List names some columns in a few words.
func (s *Schema) List(columns []int) string {
	var names []string
	for _, c := range columns {
		if name := s.Columns[c].Name; isNumeral(name) {
			names = append(names, fmt.Sprint("column ", c+1))
		} else {
			names = append(names, fmt.Sprintf("%.40s", name))
		}
	}
	return dataset.Abridge(names, 8)
}

// LeftOut lists the columns that are neither picked nor among those used, a line for each reason.
func (s *Schema) LeftOut(used []int) (lines []string) {
	taken := make([]bool, s.Width)
	for _, c := range slices.Concat(s.Picks, used) {
		if c >= 0 {
			taken[c] = true
		}
	}
	var reasons []string
	columns := map[string][]int{}
	for c, col := range s.Columns {
		if taken[c] {
			continue
		}
		why := cmp.Or(col.why, leftOutAs[col.Role])
		if columns[why] == nil {
			reasons = append(reasons, why)
		}
		columns[why] = append(columns[why], c)
	}
	for _, why := range reasons {
		lines = append(lines, fmt.Sprintf("left out: %s (%s)", s.List(columns[why]), why))
	}
	return lines
}
