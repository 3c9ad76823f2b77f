package model

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// An Alarm makes a class the state by its own probability, whatever the others
// have, and keeps it from being the state otherwise.
type Alarm struct {
	Class string `json:"class"`
	// Threshold is the averaged probability that raises the alarm.
	Threshold float64 `json:"threshold"`
	// MinDuration is how many seconds of successive windows must reach the threshold first.
	MinDuration float64 `json:"min_duration,omitempty"`
	// Hold is how many seconds the alarm outlasts the last such window.
	Hold float64 `json:"hold,omitempty"`
}

// ParseAlarms reads alarms such as "seizure=0.3,4s,10s": a class, its threshold,
// and perhaps a least duration and a hold. "none" alone gives an empty list, which
// overrides a model's alarms, and no text gives nil, which does not.
func ParseAlarms(texts []string) (alarms []Alarm, err error) {
	if len(texts) == 1 && texts[0] == "none" {
		return []Alarm{}, nil
	}
	for _, text := range texts {
		alarm, ok := parseAlarm(text)
		if !ok {
			return nil, fmt.Errorf("the alarm %q is not CLASS=THRESHOLD[,LEAST_DURATION[,HOLD]], as in seizure=0.3,4s,10s", text)
		}
		alarms = append(alarms, alarm)
	}
	return alarms, nil
}

func parseAlarm(text string) (a Alarm, ok bool) {
	equals := strings.LastIndex(text, "=")
	fields, times := strings.Split(text[equals+1:], ","), []*float64{&a.MinDuration, &a.Hold}
	threshold, err := strconv.ParseFloat(fields[0], 64)
	if equals < 1 || len(fields) > 1+len(times) || err != nil {
		return a, false
	}
	a.Class, a.Threshold = text[:equals], threshold
	for i, field := range fields[1:] {
		duration, err := time.ParseDuration(strings.TrimSpace(field))
		if err != nil {
			return a, false
		}
		*times[i] = duration.Seconds()
	}
	return a, true
}

// String gives the text that ParseAlarms reads.
func (a Alarm) String() string {
	text := fmt.Sprintf("%s=%g", a.Class, a.Threshold)
	if a.MinDuration > 0 || a.Hold > 0 {
		text += fmt.Sprintf(",%gs", a.MinDuration)
	}
	if a.Hold > 0 {
		text += fmt.Sprintf(",%gs", a.Hold)
	}
	return text
}
