package table

import (
	"math"
	"slices"
	"strings"
)

const (
	// Sampled signals correlate from one value to the next by more than this.
	smoothCorrelation = 0.5
	// A label must hold for this many rows, on average, to cover any window.
	shortestLabelRun = 8
	shortestWindow   = 32
	// EEG strays from its middle by about 2e-5 in volts, and by 2e-2 in millivolts.
	widestInVolts = 5e-4
)

// recogniseByValues corrects the roles that names gave, and finds the counters,
// clocks and ids among columns that have none.
func (p *plan) recogniseByValues() {
	for c := range p.columns {
		col := &p.columns[c]
		if col.role == channelRole && !col.text {
			col.role = valueRole
		}
		unnamed := col.name == "" || isNumeral(col.name)
		measured := col.role == valueRole || col.role == auxRole
		switch {
		case col.text && p.holdsClock(c):
			col.role, col.rank = clockRole, len(headings[clockRole])
		case col.text && (col.role == counterRole || measured && c == 0 && unnamed && p.distinct(c) > len(p.sample)/2):
			col.role, col.rank = idRole, len(headings[idRole])
		case col.text && (measured || col.role == clockRole), col.empty && unnamed && measured:
			col.role = ignoredRole
		case col.role == idRole && axisRole(p.numbers(c), idRole) == counterRole:
			col.role, col.rank = counterRole, len(headings[counterRole])
		case col.role == clockRole && !isSteady(p.numbers(c)):
			col.role = auxRole
		case c == 0 && p.width > 1 && measured && unnamed && p.header != nil && col.name == "":
			col.role = indexRole(p.numbers(c))
		case col.role == auxRole && mentionsTime(col.name) && axisRole(p.numbers(c), auxRole) == clockRole:
			col.role, col.rank = clockRole, len(headings[clockRole])
		case c == 0 && p.width > 1 && measured && !isElectrode(col.name) && !isNumberedChannel(col.name):
			col.role = axisRole(p.numbers(c), col.role)
		}
	}
	// Where there is nothing else, "y" or "sample" is the signal.
	if last := &p.columns[p.width-1]; p.width <= 2 && p.all(valueRole) == nil && !last.text && last.role != clockRole {
		last.role = valueRole
	}
	// A column of many fractions is a measurement, however it is headed.
	for _, c := range p.all(labelRole, markerRole) {
		if !p.columns[c].text && slices.ContainsFunc(p.numbers(c), isFraction) && p.distinct(c) > mostGuessedClasses {
			p.columns[c].role = auxRole
		}
	}
}

func (p *plan) holdsClock(c int) bool {
	return looksLikeClock([]byte(p.sample[len(p.sample)/2][c]))
}

// isSteady reports whether values go one way far more often than the other.
func isSteady(values []float64) bool {
	up, down := 0, 0
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			up++
		} else if values[i] < values[i-1] {
			down++
		}
	}
	return min(up, down) <= max(up, down)/4
}

// indexRole judges the index that pandas writes, which has fractions if it holds times.
func indexRole(values []float64) role {
	if slices.ContainsFunc(values, isFraction) {
		return axisRole(values, counterRole)
	}
	return counterRole
}

// axisRole recognises a first column that counts the rows or times them.
func axisRole(values []float64, otherwise role) role {
	if len(values) < 16 {
		return otherwise
	}
	steps := differences(values)
	step := median(steps, identity)
	even := share(steps, func(d float64) bool { return math.Abs(d-step) <= 0.5*step })
	switch {
	case step == 1 && share(steps, func(d float64) bool { return d == 1 }) > 0.9:
		return counterRole
	case epochScale(values[0]) != 0 && isSteady(values), step > 0 && even > 0.95 && slices.IsSorted(values):
		return clockRole
	}
	return otherwise
}

func (p *plan) distinct(c int) int {
	seen := map[string]bool{}
	for _, row := range p.sample {
		seen[row[c]] = true
	}
	return len(seen)
}

// changesOften reports whether a column's sampled values come in runs too short
// to label a signal.
func (p *plan) changesOften(c int) bool {
	changes := 0
	for i := 1; i < len(p.sample); i++ {
		if p.sample[i][c] != p.sample[i-1][c] {
			changes++
		}
	}
	return changes > 1 && changes*shortestLabelRun > len(p.sample)
}

// setAsideOccasional keeps a column that is seldom filled, such as one of ratings,
// from making gaps of all the other rows of a signal.
func (p *plan) setAsideOccasional() {
	values := p.all(valueRole)
	if !slices.ContainsFunc(values, func(c int) bool { return !p.columns[c].occasional }) {
		return
	}
	for _, c := range values {
		if col := &p.columns[c]; col.occasional && col.name != "" && col.unit == "" && !isElectrode(col.name) && !isNumberedChannel(col.name) {
			col.role = auxRole
		}
	}
}

// recogniseVolts finds a signal that states no unit and is far too small for
// microvolts, as are the arrays that MNE hands out.
func (p *plan) recogniseVolts(opts Options) {
	values := p.all(valueRole)
	spread := median(values, func(c int) float64 {
		numbers := p.numbers(c)
		middle := median(numbers, identity)
		return median(numbers, func(v float64) float64 { return math.Abs(v - middle) })
	})
	if spread == 0 || spread > widestInVolts || slices.ContainsFunc(values, func(c int) bool { return p.columns[c].unit != "" }) {
		return
	}
	opts.Warnf("%s: taking its values to be in volts, as they vary by only %.2g (a heading such as \"Cz (uV)\" states the unit)", p.path, spread)
	for _, c := range values {
		p.columns[c].unit = "V"
	}
}

// judgeRows decides whether rows are consecutive samples or separate examples.
// The surer signs come first.
func (p *plan) judgeRows(opts Options) Rows {
	label, values := p.best(labelRole), p.all(valueRole)
	hasRate := opts.Rate > 0 || p.rate > 0
	switch {
	case opts.Width > 0:
		return Features
	case label < 0:
		return Samples
	case p.changesOften(label) && hasRate && len(values) >= shortestWindow && p.smoothAcross(values):
		return Windows
	case p.changesOften(label):
		return Features
	case hasRate && len(values) >= shortestWindow && p.smoothAcross(values) && !p.smoothDown(values, label) && !p.namesChannels(values):
		return Windows
	case hasRate:
		return Samples
	}
	if rate, known := p.sampledRate(); known && rate >= slowestRate {
		return Samples
	} else if known {
		return Features
	}
	if p.namesChannels(values) || p.smoothDown(values, label) {
		return Samples
	}
	return Features
}

// namesChannels reports whether most columns are named as channels are. Features
// called f1, f2… are not the electrodes F1 and F2.
func (p *plan) namesChannels(values []int) bool {
	sites := map[string]bool{}
	for _, c := range values {
		sites[strings.Join(words(p.columns[c].name), "")] = true
	}
	return share(values, func(c int) bool {
		name := p.columns[c].name
		return isNumberedChannel(name) || isElectrode(name) && (len(sites) > 1 || len(values) < 3 && key(name) != "f1" && key(name) != "f2")
	}) > 0.5
}

// smoothDown reports whether the typical column follows on from row to row. It
// looks only at the first run of one label, as classes differ in their means.
func (p *plan) smoothDown(columns []int, label int) bool {
	rows := p.sample
	if label >= 0 {
		if end := slices.IndexFunc(rows, func(row []string) bool { return row[label] != rows[0][label] }); end >= 0 {
			rows = rows[:end]
		}
	}
	within := plan{sheet: &sheet{sample: rows, notation: p.notation}}
	return len(rows) >= 2*shortestLabelRun && median(columns, func(c int) float64 { return correlation(within.numbers(c)) }) > smoothCorrelation
}

// smoothAcross reports whether the typical row follows on from column to column.
func (p *plan) smoothAcross(columns []int) bool {
	return median(p.sample, func(row []string) float64 {
		var values []float64
		for _, c := range columns {
			if value, err := p.notation.parse([]byte(row[c])); err == nil && !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		return correlation(values)
	}) > smoothCorrelation
}
