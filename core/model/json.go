package model

import (
	"strconv"
	"time"
	"unicode/utf8"
)

// An Encoder writes the decisions made on one source as JSON, without allocating.
type Encoder struct {
	// Classes are the model's. There are none in a regression.
	Classes []string
	// Source names the sensor or file.
	Source string
	// Start is the wall-clock time of the source's frame 0, or the zero time if unknown.
	Start time.Time
}

// AppendJSON appends the decision as one line, with its newline.
func (e *Encoder) AppendJSON(b []byte, d *Decision) []byte {
	b = appendString(append(b, `{"source":`...), e.Source)
	b = strconv.AppendFloat(append(b, `,"start":`...), d.Start, 'f', -1, 64)
	b = strconv.AppendInt(append(b, `,"sample":`...), d.Sample, 10)
	if !e.Start.IsZero() {
		at := e.Start.Add(time.Duration(d.Start * float64(time.Second))).Round(time.Millisecond)
		b = append(at.AppendFormat(append(b, `,"time":"`...), "2006-01-02T15:04:05.000Z07:00"), '"')
	}
	b = appendOptional(b, `,"marker":`, d.Marker)
	b = e.appendAnswer(b, d)
	b = append(b, `,"entropy":[`...)
	for i, nats := range d.Entropy {
		b = appendStatistic(comma(b, i), nats)
	}
	b = appendString(append(b, `],"health":`...), d.Health.String())
	b = appendOptional(b, `,"cause":`, d.Cause)
	b = appendOptional(b, `,"contact":`, d.Contact)
	if d.ExpectedAccuracy > 0 {
		b = strconv.AppendFloat(append(b, `,"expected_accuracy":`...), float64(d.ExpectedAccuracy), 'g', 3, 32)
	}
	b = appendMonitor(b, d)
	b = appendOptional(b, `,"model":`, d.Model)
	return append(b, "}\n"...)
}

func (e *Encoder) appendAnswer(b []byte, d *Decision) []byte {
	if len(e.Classes) == 0 {
		return strconv.AppendFloat(append(b, `,"value":`...), float64(d.Value), 'g', -1, 32)
	}
	b = appendString(append(b, `,"label":`...), d.Label)
	b = append(b, `,"probabilities":{`...)
	for class, p := range d.Probabilities {
		b = appendString(comma(b, class), e.Classes[class])
		b = strconv.AppendFloat(append(b, ':'), float64(p), 'g', -1, 32)
	}
	return appendString(append(b, `},"state":`...), d.State)
}

func appendMonitor(b []byte, d *Decision) []byte {
	if len(d.Layers) == 0 {
		return b
	}
	b = appendStatistic(append(b, `,"distance":`...), d.Distance)
	b = append(b, `,"layers":[`...)
	for i, layer := range d.Layers {
		b = appendStatistic(append(comma(b, i), `{"pooled":`...), layer.Pooled)
		b = appendStatistic(append(b, `,"kl":`...), layer.KL)
		b = appendStatistic(append(b, `,"dead":`...), layer.Dead)
		b = append(appendStatistic(append(b, `,"distance":`...), layer.Distance), '}')
	}
	return append(b, ']')
}

func appendOptional(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendString(append(b, key...), text)
}

// appendString stands in for encoding/json, which allocates. Like it, it also
// escapes what would be markup in a page.
func appendString(b []byte, text string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ', r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029':
			b = append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

func comma(b []byte, index int) []byte {
	if index > 0 {
		return append(b, ',')
	}
	return b
}

// appendStatistic keeps five digits, which is more than any of them means.
func appendStatistic(b []byte, value float32) []byte {
	return strconv.AppendFloat(b, float64(value), 'g', 5, 32)
}
