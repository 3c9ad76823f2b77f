// Package exports knows the tables that devices' own programs write, where their
// headings and values do not tell enough.
package exports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/dump"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// programs are tried in order. Each function reports whether its program wrote the
// sheet, and if so corrects the schema.
var programs = []struct {
	name      string
	rows      schema.Rows
	recognise func(*schema.Schema) bool
}{
	{"OpenBCI GUI", schema.Samples, openBCI},
	{"Emotiv", schema.Samples, emotiv},
	{"Mind Monitor", schema.Samples, mindMonitor},
	{"muse-lsl", schema.Samples, museLSL},
	{"PiEEG", schema.Samples, piEEG},
	{"BrainFlow", schema.Samples, brainFlow},
	{"UCI seizure table", schema.Windows, uciSeizure},
	{"Spindle's features", schema.Features, ownFeatures},
}

// Recognise returns the schema of a sheet, corrected for the program that wrote it.
func Recognise(from *sheet.Sheet) *schema.Schema {
	// Emotiv's TestBench names the columns in its title.
	for _, title := range from.Titles {
		if names := strings.Fields(cell.Between(title, "labels:", ",")); from.Header == nil && len(names) == from.Width {
			from.Header = names
		}
	}
	s := schema.New(from)
	for _, program := range programs {
		if program.recognise(s) {
			s.Program, s.Rows = program.name, program.rows
			break
		}
	}
	return s
}

// keepChannels leaves as channels only the columns that keep accepts.
func keepChannels(s *schema.Schema, keep func(name string) bool) {
	for c := range s.Columns {
		if col := &s.Columns[c]; keep(col.Name) {
			col.Role = schema.Value
		} else if col.Role == schema.Value {
			col.Role = schema.Aux
		}
	}
}

func openBCI(s *schema.Schema) bool {
	_, titled := s.Title("openbci raw")
	_, converted := s.Title("first column = sampleindex") // from an SD card
	if !titled && !converted && (s.Named("sampleindex") != 0 || s.Named("exgchannel0") != 1) {
		return false
	}
	s.ZeroRows, s.WallClock, s.Inputs = true, true, true
	if s.Header == nil {
		nameOpenBCIColumns(s)
	}
	keepChannels(s, schema.IsNumberedChannel)
	return true
}

// nameOpenBCIColumns is for the older versions, which name none: a counter, the
// EEG, three of motion, others, and times.
func nameOpenBCIColumns(s *schema.Schema) {
	stated, _ := s.Title("number of channels")
	channels, err := strconv.Atoi(stated)
	if err != nil || channels < 1 || channels >= s.Width {
		channels = min(s.Width-1, 4)
		for 2*channels+4 <= s.Width && channels < 16 && (channels < 8 || s.Width < 24 || s.Width > 30) {
			channels *= 2
		}
	}
	s.Columns[0].Role = schema.Counter
	for c := range channels {
		s.Columns[c+1].Name = fmt.Sprint("EXG Channel ", c) // as the later versions call them
	}
	if clock, _ := unixTimes(s); clock > channels {
		s.Columns[clock].Role = schema.Clock
	}
}

// unixTimes returns the last column that holds them, or -1, and the seconds in their unit.
func unixTimes(s *schema.Schema) (column int, scale float64) {
	for c := s.Width - 1; c > 0; c-- {
		if scale := schema.UnixScale(s.Numbers(c)); scale != 0 {
			return c, scale
		}
	}
	return -1, 0
}

func emotiv(s *schema.Schema) bool {
	if s.Named("eegcounter") < 0 && (s.Named("counter") < 0 || s.Named("interpolated") < 0) {
		return false
	}
	s.WallClock = true
	keepChannels(s, schema.IsElectrode)
	for c := range s.Columns {
		switch col := &s.Columns[c]; {
		case col.Role == schema.Value:
			col.Name = col.Name[strings.IndexByte(col.Name, '.')+1:]
		case cell.Key(col.Name) == "eegcounter":
			col.Role = schema.Counter
		}
	}
	// A negative index ends an interval, and a marker without a value has only its type.
	index, kind, value := s.Named("markerindex"), s.Named("markertype"), s.Named("markervalueint")
	if index >= 0 && kind >= 0 && value >= 0 {
		s.Columns[index].Role, s.Columns[index].Rank = schema.Marker, 0
		s.Columns[index].Rewrite = func(text string, cells [][]byte) string {
			if strings.HasPrefix(text, "-") {
				return ""
			}
			return cmp.Or(cell.Label(string(cells[value])), cell.Label(string(cells[kind])))
		}
	}
	return true
}

func mindMonitor(s *schema.Schema) bool {
	if s.Named("rawtp9") < 0 || s.Named("timestamp") < 0 {
		return false
	}
	s.WallClock = true
	s.Slow = "set Mind Monitor's recording interval to Constant, or give Options.Rows features to classify its band powers"
	keepChannels(s, func(name string) bool { return strings.HasPrefix(cell.Key(name), "raw") })
	if c := s.Named("elements"); c >= 0 {
		s.Columns[c].Role = schema.Marker
		// Blinks and connections are the headband's own remarks, not the user's labels.
		s.Columns[c].Rewrite = func(text string, _ [][]byte) string {
			if number, found := strings.CutPrefix(text, "/Marker/"); found {
				return number
			}
			return ""
		}
	}
	return true
}

func museLSL(s *schema.Schema) bool {
	if s.Named("timestamps") != 0 || s.Named("tp9") < 0 || s.Named("af7") < 0 {
		return false
	}
	s.WallClock = true
	keepChannels(s, schema.IsElectrode)
	return true
}

func piEEG(s *schema.Schema) bool {
	if s.Named("data1chtest") < 0 {
		return false
	}
	keepChannels(s, func(name string) bool { return slices.Equal(cell.Words(name), []string{"data", "ch", "test"}) })
	s.Inputs, s.UsualRate = true, dump.Rate
	return true
}

// brainFlow recognises unnamed columns that open with a counter and end with
// Unix seconds, or those and a marker.
func brainFlow(s *schema.Schema) bool {
	if s.ColumnNames() != nil || s.Width < 7 {
		return false
	}
	clock, scale := unixTimes(s)
	if clock < s.Width-2 || scale != 1 || slices.ContainsFunc(s.Numbers(0), stats.IsFraction) {
		return false
	}
	s.ZeroRows, s.WallClock = true, true
	s.Columns[0].Role, s.Columns[clock].Role = schema.Counter, schema.Clock
	if clock < s.Width-1 {
		s.Columns[clock+1].Role = schema.Marker
	}
	s.Unsure = fmt.Errorf("%s is a BrainFlow file, which does not say which of its %d columns are EEG: give their numbers, as in Options.Channels 2-9 for a Cyton",
		s.Path, s.Width)
	return true
}

// The UCI seizure table is cut from the Bonn recordings. A row's id, such as
// X21.V1.791, is the number of the piece and then the recording that it was cut from.
var uciRow = regexp.MustCompile(`^X\d+\.V\d+(?:\.\d+)?$`)

const uciRate = 173.61

// uciSeizure goes by the ids, since any table may be headed X1…X178.
func uciSeizure(s *schema.Schema) bool {
	id := slices.IndexFunc(s.Sample[0], uciRow.MatchString)
	if id < 0 || s.Named("x178") < 0 {
		return false
	}
	keepChannels(s, func(name string) bool { return len(name) > 1 && slices.Equal(cell.Words(name), []string{"x"}) })
	s.Columns[id].Role, s.Columns[id].Rank, s.UsualRate = schema.Block, -1, uciRate
	s.RecordingOf = func(id string) string { return id[strings.IndexByte(id, '.')+1:] }
	return true
}

// ownFeatures recognises what Spindle writes for each window. Its features follow on
// from row to row, and are named after channels.
func ownFeatures(s *schema.Schema) bool {
	if s.Named("recording") != 0 || s.Named("group") != 1 || s.Named("start") != 2 {
		return false
	}
	for c := 3; c < s.Width; c++ {
		if col := &s.Columns[c]; c < s.Width-1 || col.Role != schema.Label {
			col.Role = schema.Value
		}
	}
	s.Columns[2].Role = schema.Clock
	return true
}
