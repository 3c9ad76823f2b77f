package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	pieegRate = 250
	// The UCI seizure table is cut from the Bonn recordings, and states no rate.
	uciWindow = 178
	uciRate   = 173.61
)

// quirks are the ways in which a device's export departs from a plain table.
type quirks struct {
	// zeroRows is set if a row of zeros, which a stream starts with, is no sample.
	zeroRows bool
	// inputs is set if the channels are a board's numbered inputs, in order.
	inputs bool
	// wallClock is set if times are a computer's, so that they give the rate only roughly.
	wallClock bool
	// eventRows is set if a row with a marker and no samples takes no time.
	eventRows bool
	// slow explains a rate too low for EEG.
	slow string
	// marker, if set, rewrites a row's marker, or drops it by returning "".
	marker func(text string, cells [][]byte) string
	// group, if set, finds a row's recording in its id.
	group func(id string) string
}

// recogniseExport reports whether a known program wrote the sheet, and if so
// corrects the roles of its columns.
func (p *plan) recogniseExport() bool {
	for _, export := range []struct {
		name      string
		rows      Rows
		recognise func() bool
	}{
		{"OpenBCI GUI", Samples, p.isOpenBCI},
		{"Emotiv", Samples, p.isEmotiv},
		{"Mind Monitor", Samples, p.isMindMonitor},
		{"muse-lsl", Samples, p.isMuseLSL},
		{"PiEEG", Samples, p.isPiEEG},
		{"BrainFlow", Samples, p.isBrainFlow},
		{"UCI seizure table", Windows, p.isUCISeizure},
	} {
		if export.recognise() {
			p.format, p.rows = export.name, cmp.Or(p.rows, export.rows)
			return true
		}
	}
	return false
}

// keepValues leaves as channels only the columns that keep accepts.
func (p *plan) keepValues(keep func(c int, name string) bool) {
	for c := range p.columns {
		if col := &p.columns[c]; keep(c, col.name) {
			col.role = valueRole
		} else if col.role == valueRole {
			col.role = auxRole
		}
	}
}

func (p *plan) isOpenBCI() bool {
	_, titled := p.title("openbci raw")
	if !titled && (p.named("sampleindex") != 0 || p.named("exgchannel0") != 1) {
		return false
	}
	p.zeroRows, p.wallClock, p.inputs = true, true, true
	if p.header != nil {
		p.keepValues(func(_ int, name string) bool { return isNumberedChannel(name) })
		return true
	}
	// Older versions name no columns: a counter, the EEG, three of motion, others, and times.
	clock := p.epochColumn()
	stated, _ := p.title("number of channels")
	channels, err := strconv.Atoi(strings.TrimRight(stated, ",; \t"))
	if err != nil || channels < 1 || channels >= p.width {
		channels = min(p.width-1, 4)
		for 2*channels+4 <= p.width && channels < 16 && (channels < 8 || p.width < 24 || p.width > 30) {
			channels *= 2
		}
	}
	p.keepValues(func(c int, _ string) bool { return c >= 1 && c <= channels })
	p.columns[0].role = counterRole
	for c := range channels {
		p.columns[c+1].name = fmt.Sprint("EXG Channel ", c) // as the later versions call them
	}
	if clock > channels {
		p.columns[clock].role = clockRole
	}
	return true
}

// epochColumn returns the last column that holds Unix times, or -1.
func (p *plan) epochColumn() int {
	for c := p.width - 1; c > 0; c-- {
		values := p.numbers(c)
		if len(values) < 3 {
			continue
		}
		middle, last := values[len(values)/2], values[len(values)-1]
		if scale := epochScale(middle); scale != 0 && last >= middle && (last-middle)*scale < 3600 && last > values[0] {
			return c
		}
	}
	return -1
}

// adoptTitleHeader takes the column names that Emotiv's TestBench puts in its title.
func (p *plan) adoptTitleHeader() {
	for _, title := range p.titles {
		names := strings.Fields(between(title, "labels:", ","))
		if p.header == nil && len(names) == p.width {
			p.header = names
		}
	}
}

func (p *plan) isEmotiv() bool {
	if p.named("eegcounter") < 0 && (p.named("counter") < 0 || p.named("interpolated") < 0) {
		return false
	}
	p.wallClock = true
	p.keepValues(func(_ int, name string) bool { return isElectrode(name) })
	for c := range p.columns {
		switch col := &p.columns[c]; {
		case col.role == valueRole:
			col.name = col.name[strings.IndexByte(col.name, '.')+1:]
		case key(col.name) == "eegcounter":
			col.role = counterRole
		}
	}
	// A negative index ends an interval, and a marker without a value has only its type.
	index, kind, value := p.named("markerindex"), p.named("markertype"), p.named("markervalueint")
	if index >= 0 && kind >= 0 && value >= 0 {
		p.columns[index].role = markerRole
		p.marker = func(text string, cells [][]byte) string {
			if strings.HasPrefix(text, "-") {
				return ""
			}
			return cmp.Or(Label(string(cells[value])), Label(string(cells[kind])))
		}
	}
	return true
}

func (p *plan) isMindMonitor() bool {
	if p.named("rawtp9") < 0 || p.named("timestamp") < 0 {
		return false
	}
	p.wallClock = true
	p.slow = "Mind Monitor wrote %s, which is not a waveform; set its recording interval to Constant, or give --rows features to classify its band powers"
	p.keepValues(func(_ int, name string) bool { return strings.HasPrefix(key(name), "raw") })
	if c := p.named("elements"); c >= 0 {
		p.columns[c].role, p.eventRows = markerRole, true
		// Blinks and connections are the headband's own remarks, not the user's labels.
		p.marker = func(text string, _ [][]byte) string {
			if number, found := strings.CutPrefix(text, "/Marker/"); found {
				return number
			}
			return ""
		}
	}
	return true
}

func (p *plan) isMuseLSL() bool {
	if p.named("timestamps") != 0 || p.named("tp9") < 0 || p.named("af7") < 0 {
		return false
	}
	p.wallClock = true
	p.keepValues(func(_ int, name string) bool { return isElectrode(name) })
	for c := range p.columns {
		if strings.HasPrefix(key(p.columns[c].name), "marker") {
			p.columns[c].role = markerRole
		}
	}
	return true
}

func (p *plan) isPiEEG() bool {
	if p.named("data1chtest") < 0 {
		return false
	}
	p.keepValues(func(_ int, name string) bool { return slices.Equal(words(name), []string{"data", "ch", "test"}) })
	p.inputs = true
	if p.best(clockRole) < 0 {
		p.rate = cmp.Or(p.rate, pieegRate)
	}
	return true
}

// isBrainFlow recognises unnamed columns that open with a counter and end with
// Unix seconds, or those and a marker.
func (p *plan) isBrainFlow() bool {
	if p.columnNames() != nil || p.width < 7 {
		return false
	}
	clock := p.epochColumn()
	if clock < p.width-2 || slices.ContainsFunc(p.numbers(0), func(v float64) bool { return v != float64(int32(v)) }) {
		return false
	}
	p.zeroRows, p.wallClock = true, true
	p.columns[0].role, p.columns[clock].role = counterRole, clockRole
	if clock < p.width-1 {
		p.columns[clock+1].role = markerRole
	}
	p.unsure = fmt.Errorf("%s is a BrainFlow file, which does not say which of its %d columns are EEG: give their numbers, as in --channels 2-9 for a Cyton",
		p.path, p.width)
	return true
}

// isUCISeizure recognises the header X1…X178. A row's id, such as X21.V1.791, is
// the number of the piece and then the recording that it was cut from.
func (p *plan) isUCISeizure() bool {
	if p.width < uciWindow || p.width > uciWindow+8 {
		return false
	}
	var samples []int
	for i := range uciWindow + 1 {
		if c := p.named(fmt.Sprint("x", i+1)); c >= 0 {
			samples = append(samples, c)
		}
	}
	if len(samples) != uciWindow || p.named(fmt.Sprint("x", uciWindow+1)) >= 0 {
		return false
	}
	for c := range p.columns {
		if col := &p.columns[c]; col.text && col.role != labelRole {
			col.role, col.rank = idRole, 0
			if !strings.HasPrefix(key(p.sample[0][c]), "x") {
				col.rank = 1
			}
		} else if col.role == valueRole || col.role == auxRole {
			col.role = ignoredRole
		}
	}
	p.picks = samples
	p.rate = uciRate
	p.group = func(id string) string {
		if _, recording, found := strings.Cut(id, "."); found {
			return recording
		}
		return id
	}
	return true
}
