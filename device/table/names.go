package table

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spindle-eeg/spindle/device"
)

// A role is what a column is for.
type role uint8

const (
	valueRole   role = iota // a channel or a feature
	auxRole                 // a measurement that is not EEG
	ignoredRole             // neither
	counterRole
	clockRole
	labelRole
	markerRole
	idRole
	noteRole // the text of an annotation, as WriteSignal puts it
	onsetRole
	durationRole
	channelRole // names the channel of a row's one value
	invalidRole // not zero where the device made the sample up
)

// headings lists what people call each kind of column, as keys. Where a file
// has several of one kind, the earlier heading is the better one.
var headings = map[role][]string{
	counterRole: {"sampleindex", "counter", "samplecounter", "samplenumber", "samplenum", "sampleno", "packagenum",
		"packetnumber", "sample", "samples", "frame", "index", "idx", "row", "unnamed0", "unnamed"},
	clockRole: {"timestamp", "timestamps", "time", "times", "t", "seconds", "sec", "secs", "ms", "milliseconds", "millis",
		"micros", "elapsed", "elapsedtime", "unixtime", "unixtimestamp", "unixts", "lsltimestamp", "datetime", "zeit", "temps", "tiempo"},
	labelRole: {"label", "labels", "class", "classes", "classlabel", "classname", "target", "y", "category", "condition",
		"state", "stage", "sleepstage", "trialtype", "diagnosis", "outcome"},
	markerRole: {"marker", "markers", "markerchannel", "marker0", "markervalue", "trigger", "triggers", "trig", "event", "events",
		"eventid", "eventcode", "stim", "stimulus", "sti014", "status", "annotation", "annotations"},
	idRole:       slices.Concat(subjectHeadings, sessionHeadings, []string{"segment", "trial", "trialid", "epoch"}, vagueHeadings),
	channelRole:  {"channel", "electrode", "chname", "channelname"},
	noteRole:     {"annotationtext"},
	onsetRole:    {"annotationonset"},
	durationRole: {"annotationduration"},
	invalidRole:  {"interpolated", "eeginterpolated"},
}

// The headings of ids that name a person, a recording, or either.
var (
	subjectHeadings = []string{"subject", "subjectid", "subjectno", "subjectnr", "subjectnumber", "subj", "subjid",
		"participant", "participantid", "patient", "patientid", "person", "personid", "user", "userid", "group"}
	sessionHeadings = []string{"recording", "recordingid", "source", "file", "filename", "session", "sessionid", "run", "runid"}
	vagueHeadings   = []string{"id", "name"}
)

// auxWords begin the names of what headsets record beside EEG.
var auxWords = []string{"acc", "accel", "accelerometer", "acceleration", "gyro", "gyroscope", "gyr", "mag", "magnetometer", "aux",
	"battery", "batt", "ppg", "temp", "temperature", "quality", "cq", "hsi", "impedance", "validation", "analog", "digital",
	"other", "not", "spo", "hr", "heart", "pulse", "gsr", "eda", "resp", "date", "event", "marker",
	"sampling", "sfreq", "packet", "rssi", "age", "sex", "gender",
	"accx", "accy", "accz", "accelx", "accely", "accelz", "gyrox", "gyroy", "gyroz", "ax", "ay", "az", "gx", "gy", "gz"}

// words splits a name into its runs of letters, in lower case.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// key is a name in lower case, with only its letters and digits.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// cutUnit separates "Fp1 (mV)", "time [ms]" or "time_ms" into name and unit.
func cutUnit(heading string) (name, unit string) {
	i := strings.LastIndexAny(heading, "([_ /")
	if i <= 0 {
		return heading, ""
	}
	unit = strings.TrimRight(heading[i+1:], ")]")
	if unitScale(unit) == 0 && clockScale(unit) == 0 || len(unit) == 1 && unit != "s" && heading[i] != '(' && heading[i] != '[' {
		return heading, ""
	}
	return strings.TrimSuffix(strings.TrimRight(heading[:i], " _(["), " in"), unit
}

// unitScale returns the microvolts in a unit, or 0 if it is no voltage.
func unitScale(unit string) float64 {
	if exponent, voltage := device.VoltExponent(unit); voltage {
		return math.Pow10(exponent)
	}
	return 0
}

// clockScale returns the seconds in a unit, or 0 if it is no time.
func clockScale(unit string) float64 {
	switch strings.ToLower(unit) {
	case "s", "sec", "secs", "seconds":
		return 1
	case "ms", "msec", "millis", "milliseconds":
		return 1e-3
	case "us", "µs", "μs", "micros", "microseconds":
		return 1e-6
	case "ns":
		return 1e-9
	}
	return 0
}

// roleOf judges a column by its name. A lower rank is a surer sign.
func roleOf(name string) (r role, rank int) {
	k := key(name)
	for r, keys := range headings {
		if rank := slices.Index(keys, k); rank >= 0 {
			return r, rank
		}
	}
	parts := words(name)
	switch {
	case strings.HasPrefix(k, "time") && strings.HasSuffix(k, "hz"): // OpenViBE's "Time:512Hz"
		return clockRole, 0
	case len(parts) > 0 && slices.Contains(auxWords, parts[0]), k == "x", k == "z",
		slices.Contains(parts, "aux"), slices.Contains(parts, "cq"), mentionsTime(name):
		return auxRole, 0
	}
	return valueRole, 0
}

func mentionsTime(name string) bool {
	parts := words(name)
	return slices.Contains(parts, "time") || slices.Contains(parts, "timestamp")
}

// NamesEEG reports whether a name may be that of an EEG channel, rather than of a
// counter, a clock, a marker or another sensor.
func NamesEEG(name string) bool {
	r, _ := roleOf(name)
	return r == valueRole || r == channelRole
}

// isElectrode recognises the positions of the 10-20 system and its extensions.
func isElectrode(name string) bool {
	k := strings.TrimSuffix(strings.TrimPrefix(key(name), "eeg"), "ref")
	site := strings.TrimRight(k, "0123456789")
	if number, ok := parseDigits([]byte(k[len(site):])); !ok && strings.HasSuffix(k, "z") {
		site = k[:len(k)-1]
	} else if number < 1 || number > 10 {
		return false
	}
	return slices.Contains([]string{"fp", "af", "f", "ft", "fc", "t", "c", "tp", "cp", "p", "po", "o", "i", "a", "m"}, site)
}

// isNumberedChannel recognises "ch1", "EXG Channel 0" and "EEG".
func isNumberedChannel(name string) bool {
	parts := words(name)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(word string) bool {
		return !slices.Contains([]string{"ch", "chan", "channel", "eeg", "exg", "electrode", "raw"}, word)
	})
}
