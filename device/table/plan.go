package table

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A column is what has been made of one column of a sheet.
type column struct {
	name, unit string
	role       role
	// rank orders columns of one role, best first.
	rank int
	// text is set if the sampled cells are mostly words, and empty if all are blank.
	text, empty bool
	// occasional is set if fewer than half of them are filled.
	occasional bool
}

// A plan says how to read a sheet.
type plan struct {
	*sheet
	columns []column
	rows    Rows
	// picks are the columns that become channels or features, and names their
	// names, or nil.
	picks []int
	names []string
	// rate is the rate that the file states, or 0.
	rate float64
	// unsure is set if only the user can say which columns are EEG.
	unsure error
	quirks
}

func (s *sheet) plan(ctx context.Context, opts Options) (*plan, error) {
	p := &plan{sheet: s, rows: opts.Rows}
	p.adoptTitleHeader()
	p.nameColumns()
	p.rate = p.statedRate()
	if !p.recogniseExport() {
		p.recogniseByValues()
	}
	if err := p.chooseLabel(ctx, opts); err != nil {
		return nil, err
	}
	if p.rows == "" {
		p.rows = p.judgeRows(opts)
	}
	if p.rows == Samples && p.unsure == nil {
		p.setAsideOccasional()
		p.recogniseVolts(opts)
	}
	if err := p.pick(opts); err != nil {
		return nil, err
	}
	return p, nil
}

// nameColumns gives each column the role that its heading implies.
func (p *plan) nameColumns() {
	p.columns = make([]column, p.width)
	for c := range p.columns {
		col := &p.columns[c]
		if p.header != nil {
			col.name, col.unit = cutUnit(p.header[c])
			col.role, col.rank = roleOf(col.name)
		}
		// A measurement in volts is a channel, whatever it is called.
		if unitScale(col.unit) != 0 {
			col.role = valueRole
		}
		if c < len(p.units) && col.unit == "" {
			col.unit = strings.Trim(p.units[c], "()[]")
		}
		present, numbers := 0, 0
		for _, row := range p.sample {
			if looksNumeric([]byte(row[c])) {
				present, numbers = present+1, numbers+1
			} else if !isMissing([]byte(row[c])) {
				present++
			}
		}
		col.text, col.empty, col.occasional = 10*numbers < present, present == 0, 2*present < len(p.sample)
		if c < len(p.nominal) && p.nominal[c] != nil && c == p.width-1 {
			col.role, col.rank = labelRole, -1
		}
	}
	// Beside x and z, y is an axis.
	if y := p.named("y"); y >= 0 && p.named("x") >= 0 && p.named("z") >= 0 {
		p.columns[y].role = auxRole
	}
}

// named returns the first column with the given key, or -1.
func (p *plan) named(k string) int {
	return slices.IndexFunc(p.columns, func(col column) bool { return key(col.name) == k })
}

// best returns the likeliest column for a role, or -1.
func (p *plan) best(r role) int {
	best := -1
	for c, col := range p.columns {
		if col.role == r && (best < 0 || col.rank < p.columns[best].rank) {
			best = c
		}
	}
	return best
}

// all lists the columns that have any of the roles.
func (p *plan) all(roles ...role) []int {
	var found []int
	for c, col := range p.columns {
		if slices.Contains(roles, col.role) {
			found = append(found, c)
		}
	}
	return found
}

// statedRate finds the rate in a title such as "Sample Rate = 250 Hz".
func (p *plan) statedRate() float64 {
	for _, phrase := range []string{"sampling rate:eeg_", "sample rate", "sampling rate", "sampling frequency",
		"sample_rate", "sampling_rate", "samplerate", "sampling:", "sfreq"} {
		rest, found := p.title(phrase)
		rest = strings.TrimLeft(strings.TrimPrefix(rest, "(hz)"), " :=,")
		number := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789.,"))]
		rate, err := p.notation.parse([]byte(strings.TrimRight(number, ",.")))
		if strings.HasPrefix(strings.TrimSpace(rest[len(number):]), "khz") {
			rate *= 1000
		}
		if found && err == nil && rate > 0 && rate <= fastestRate {
			return rate
		}
	}
	return 0
}

// columnNames is nil if the columns have no names but the numbers that pandas gives.
func (p *plan) columnNames() []string {
	names := make([]string, p.width)
	for c, col := range p.columns {
		names[c] = col.name
	}
	if orNil(names) == nil || countsUp(names) {
		return nil
	}
	return names
}

func isNumeral(text string) bool { return strings.Trim(text, "0123456789- ") == "" }

// unused names the columns that are not read as channels.
func (p *plan) unused() []string {
	var names []string
	for c, col := range p.columns {
		switch {
		case slices.Contains(p.picks, c):
		case col.name == "":
			names = append(names, strconv.Itoa(c+1))
		default:
			names = append(names, col.name)
		}
	}
	return names
}

// numbers returns the sampled values of a column, without the missing ones.
func (p *plan) numbers(c int) []float64 {
	values := make([]float64, 0, len(p.sample))
	for _, row := range p.sample {
		if value, err := p.notation.parse([]byte(row[c])); err == nil && value == value {
			values = append(values, value)
		}
	}
	return values
}
