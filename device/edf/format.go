package edf

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device"
)

const (
	// The header's two-digit year covers a century from firstYear.
	firstYear   = 1985
	unknownDate = "01.01.85"
	dateLayout  = "02-Jan-2006"
	zoneLayout  = "UTC-0700"
	numberWidth = 8
)

// NewHeader describes a file for a source, with records of about a second.
// Every channel needs a Scale that the format [Format.Holds].
func NewHeader(info device.Info, format Format) (Header, error) {
	if !(info.Rate >= 1e-3 && info.Rate <= 1e6) {
		return Header{}, fmt.Errorf("%s cannot store a rate of %g Hz; give the rate with Options.Rate", format, info.Rate)
	}
	h := Header{Format: format, Start: info.Start, Patient: info.Wearer}
	var perRecord int
	perRecord, h.RecordDuration = recordShape(info.Rate, len(info.Channels)*int(format))
	for _, c := range info.Channels {
		h.Signals = append(h.Signals, Signal{Name: c.Name, Kind: c.Kind, Unit: signalUnit(c), Scale: c.Scale, Rate: info.Rate, PerRecord: perRecord})
	}
	return h, nil
}

// recordShape chooses the record of a second or less whose duration, as the
// header can state it, comes closest to giving the rate.
func recordShape(rate float64, frameSize int) (perRecord int, duration float64) {
	const largestRecord = 4 << 20 // well inside EDFlib's limit
	longest := max(1, min(int(rate), largestRecord/max(frameSize, 1)))
	best := math.Inf(1)
	for n := longest; n > longest/4 && best > 1e-15; n-- {
		seconds, _ := number(nearest(float64(n)/rate), 0)
		if miss := math.Abs(float64(n)/seconds/rate - 1); miss < best {
			perRecord, duration, best = n, seconds, miss
		}
	}
	return perRecord, duration
}

// nearest writes v with as many decimals as a field has room for.
func nearest(v float64) string {
	for decimals := numberWidth - 2; decimals > 0; decimals-- {
		if s := strconv.FormatFloat(v, 'f', decimals, 64); len(s) <= numberWidth {
			return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
		}
	}
	return strconv.FormatFloat(v, 'f', 0, 64)
}

// stateRange finds a unit in which fields state a signal's physical limits exactly.
func stateRange(s Signal) (unit, low, high string, ok bool) {
	units := []string{s.Unit}
	if s.Unit == microvolts {
		units = append(units, "mV", "V")
	}
	for _, unit = range units {
		exponent, _ := device.VoltExponent(unit)
		low, high = nearest(s.Scale.Min/math.Pow10(exponent)), nearest(s.Scale.Max/math.Pow10(exponent))
		a, _ := number(low, exponent)
		b, _ := number(high, exponent)
		if a == s.Scale.Min && b == s.Scale.Max && a != b && max(len(low), len(high)) <= numberWidth {
			return unit, low, high, true
		}
	}
	return "", "", "", false
}

// Holds reports whether the format can store a scale in microvolts exactly.
func (f Format) Holds(scale device.Scale) bool {
	return f.holds(Signal{Unit: microvolts, Scale: scale})
}

func (f Format) holds(s Signal) bool {
	_, _, _, ok := stateRange(s)
	return ok && s.Scale.Known() && s.Scale.MinCount >= f.minCount() && s.Scale.MaxCount <= f.maxCount()
}

// Fit returns a scale that the format holds, and that reaches a little past low
// and high microvolts so that neither looks railed.
func (f Format) Fit(low, high float64) (device.Scale, error) {
	return f.fit(microvolts, low, high)
}

func (f Format) fit(unit string, low, high float64) (device.Scale, error) {
	margin := (high - low) / 50
	if margin == 0 {
		margin = 1
	}
	for exponent := int(math.Floor(math.Log10(margin))); exponent < 13; exponent++ {
		s := Signal{Unit: unit, Scale: unscaled(f)}
		s.Scale.Min, _ = number(strconv.FormatFloat(math.Floor((low-margin)/math.Pow10(exponent)), 'f', 0, 64), exponent)
		s.Scale.Max, _ = number(strconv.FormatFloat(math.Ceil((high+margin)/math.Pow10(exponent)), 'f', 0, 64), exponent)
		if s.Scale.Min <= low && s.Scale.Max >= high && f.holds(s) {
			return s.Scale, nil
		}
	}
	return device.Scale{}, fmt.Errorf("%s cannot state a range from %g to %g", f, low, high)
}

// dated reports whether the header can state the start.
func (h *Header) dated() bool { return h.Start.Year() >= firstYear && h.Start.Year() < firstYear+100 }

// encode writes the header, with an annotation signal of room bytes.
func (h *Header) encode(room int) ([]byte, error) {
	signals := make([][signalFields]string, 0, len(h.Signals)+1)
	for i, s := range h.Signals {
		fields, err := h.signalFields(i, s)
		if err != nil {
			return nil, err
		}
		signals = append(signals, fields)
	}
	signals = append(signals, [signalFields]string{
		labelField: h.Format.String() + " Annotations", minField: "-1", maxField: "1",
		minCountField: fmt.Sprint(h.Format.minCount()), maxCountField: fmt.Sprint(h.Format.maxCount()),
		perRecordField: strconv.Itoa(room / int(h.Format)),
	})
	if h.Records > maxRecords || room > maxAnnotationRoom {
		return nil, fmt.Errorf("%s cannot hold %d records with %d bytes of annotations in each", h.Format, h.Records, room)
	}
	head := h.encodeGeneral(len(signals))
	for k, width := range fieldWidths {
		for _, fields := range signals {
			head = appendField(head, fields[k], width)
		}
	}
	return head, nil
}

func (h *Header) encodeGeneral(signals int) []byte {
	head, kind := []byte(edfVersion), "+C"
	if h.Format == BDF {
		head = []byte(bdfVersion)
	}
	if h.Discontinuous {
		kind = "+D"
	}
	date, start, own := "X", unknownDate+"00.00.00", ""
	if h.dated() {
		date, start, own = strings.ToUpper(h.Start.Format(dateLayout)), h.Start.Format("02.01.0615.04.05"), " "+h.Start.Format(zoneLayout)
	}
	if h.Run != "" {
		own += fmt.Sprintf(" run=%s+%d", h.Run, h.First)
	}
	head = appendField(head, patientField(h.Patient), 80)
	head = appendField(head, "Startdate "+date+" X X "+equipment+own, 80)
	head = append(head, start...)
	head = appendField(head, strconv.Itoa((signals+1)*blockSize), 8)
	head = appendField(head, h.Format.String()+kind, 44)
	head = append(head, countField(h.Records)...)
	head = appendField(head, nearest(h.RecordDuration), 8)
	return appendField(head, strconv.Itoa(signals), 4)
}

func (h *Header) signalFields(i int, s Signal) (fields [signalFields]string, _ error) {
	if !h.Format.holds(s) {
		return fields, fmt.Errorf("%s cannot state the range of %q exactly", h.Format, s.Name)
	}
	fields[unitField], fields[minField], fields[maxField], _ = stateRange(s)
	fields[minCountField], fields[maxCountField] = fmt.Sprint(s.Scale.MinCount), fmt.Sprint(s.Scale.MaxCount)
	fields[labelField], fields[transducerField], fields[prefilterField] = s.Name, s.Transducer, s.Prefilter
	fields[perRecordField] = strconv.Itoa(s.PerRecord)
	if s.Name == "" || isAnnotationLabel(text(appendField(nil, s.Name, fieldWidths[labelField]))) {
		fields[labelField] = "ch" + strconv.Itoa(i+1)
	}
	if text(appendField(nil, fields[labelField], fieldWidths[labelField])) != s.Name {
		fields[transducerField] = fullNameKey + strconv.QuoteToASCII(s.Name)
	}
	if s.Rate != h.clockRate(s) {
		fields[reservedField] = rateKey + strconv.FormatFloat(s.Rate, 'g', -1, 64)
	}
	if slices.Contains(statedKinds, s.Kind) && s.Kind != device.KindOf(s.Name) {
		fields[reservedField] += " " + string(s.Kind)
	}
	return fields, nil
}

// appendField writes printable ASCII, cut or padded to width.
func appendField(dst []byte, value string, width int) []byte {
	value = strings.Map(func(r rune) rune {
		switch {
		case r == 'µ' || r == 'μ':
			return 'u'
		case r < ' ' || r > '~':
			return '_'
		}
		return r
	}, strings.TrimSpace(value))
	return fmt.Appendf(dst, "%-*.*s", width, width, value)
}
