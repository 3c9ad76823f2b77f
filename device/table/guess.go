package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

const (
	// A column of whole numbers may be labels if it has no more values than this.
	mostGuessedClasses = 64
	// Sampled signals correlate from one value to the next by more than this.
	smoothCorrelation = 0.5
	// A label must hold for this many rows, on average, to cover any window.
	shortestLabelRun = 8
	shortestWindow   = 32
)

// recogniseByValues corrects the roles that names gave, and finds the counters,
// clocks and ids among columns that have none.
func (p *plan) recogniseByValues() {
	for c := range p.columns {
		col := &p.columns[c]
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
			col.role = counterRole // the index that pandas writes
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

func isFraction(v float64) bool { return v != math.Trunc(v) }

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

func identity(v float64) float64 { return v }

func differences(values []float64) []float64 {
	var steps []float64
	for i := 1; i < len(values); i++ {
		steps = append(steps, values[i]-values[i-1])
	}
	return steps
}

func share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(max(1, len(items)))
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

// chooseLabel leaves at most one column with the label's role.
func (p *plan) chooseLabel(ctx context.Context, opts Options) (err error) {
	label := p.best(labelRole)
	switch {
	case opts.LabelColumn == "none":
		label = -1
	case opts.LabelColumn != "":
		if label, err = findColumn(opts.LabelColumn, p.header, p.width); err != nil {
			return fmt.Errorf("%s: %w", p.path, err)
		}
	case label < 0 && p.unsure == nil && !p.wallClock && p.best(markerRole) < 0:
		if label, err = p.guessLabel(ctx, opts); err != nil {
			return err
		}
		if label >= 0 && !p.columns[label].text {
			opts.Warnf("%s: taking %s as the labels (--label-column none if it is data)", p.path, p.columnName(label))
		}
	}
	for _, c := range p.all(labelRole) {
		p.columns[c].role = ignoredRole
	}
	if label >= 0 {
		p.columns[label].role = labelRole
	}
	return nil
}

// guessLabel returns a column of a few words or, at either end of the table, of a
// few whole numbers. It returns -1 if there is none.
func (p *plan) guessLabel(ctx context.Context, opts Options) (int, error) {
	for _, c := range slices.Backward(p.all(ignoredRole)) {
		if p.columns[c].text && p.distinct(c) <= max(3, len(p.sample)/2) && !slices.Contains(words(p.columns[c].name), "date") {
			return c, nil
		}
	}
	measured := p.all(valueRole, auxRole)
	if len(measured) < 2 || len(measured) == opts.Width {
		return -1, nil
	}
	picked, _ := Pick(opts.Channels, p.columnNames(), p.width) // pick reports the error
	for _, c := range []int{measured[len(measured)-1], measured[0]} {
		if slices.Contains(picked, c) || !p.couldBeLabels(c, measured) {
			continue
		}
		if varies, err := p.takesFewValues(ctx, c); varies || err != nil {
			return c, err
		}
	}
	return -1, nil
}

func (p *plan) couldBeLabels(c int, measured []int) bool {
	name := p.columns[c].name
	if p.columns[c].role != valueRole || isElectrode(name) || isNumberedChannel(name) || p.columns[c].unit != "" {
		return false
	}
	// f13 after f12 is one more feature.
	neighbour := p.columns[measured[max(0, min(len(measured)-2, slices.Index(measured, c)+1))]].name
	if stem := strings.TrimRight(name, "0123456789"); stem != "" && stem != name && strings.HasPrefix(neighbour, stem) {
		return false
	}
	if slices.ContainsFunc(p.numbers(c), isFraction) || p.distinct(c) > min(mostGuessedClasses, len(p.sample)/4) {
		return false
	}
	// Beside a signal, a column that jumps about is a quiet channel.
	if p.changesOften(c) {
		return !p.smoothDown(measured, -1)
	}
	return true
}

// takesFewValues reads on until a column has shown a second value, since a table
// sorted by class opens with only one.
func (p *plan) takesFewValues(ctx context.Context, c int) (bool, error) {
	r, err := p.openRows()
	if err != nil {
		return false, err
	}
	defer r.close()
	var seen []float64
	for left := sampleRows; left > 0 && ctx.Err() == nil; {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return false, err
		}
		value, err := p.notation.parse(cells[c])
		if err == nil && !math.IsNaN(value) && !slices.Contains(seen, value) {
			if seen = append(seen, value); isFraction(value) || math.Abs(value) > 1000 || len(seen) > mostGuessedClasses {
				return false, nil
			}
		}
		if len(seen) > 1 {
			left--
		}
	}
	return len(seen) > 1, ctx.Err()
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

// correlation is that of each value with the next, or 0 if they are all equal.
func correlation(values []float64) float64 {
	var mean, power, lagged float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for i, v := range values {
		power += (v - mean) * (v - mean)
		if i > 0 {
			lagged += (v - mean) * (values[i-1] - mean)
		}
	}
	if len(values) == 0 || slices.Min(values) == slices.Max(values) {
		return 0
	}
	return lagged / power
}
