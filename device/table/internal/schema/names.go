package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

// A Role is what a column is for.
type Role uint8

// The roles. Those of identifiers come from the widest to the narrowest.
const (
	Value   Role = iota // a channel or a feature
	Aux                 // a feature, but no channel
	Ignored             // neither
	Counter
	Clock
	Label
	Marker
	Subject
	Recording
	Block // an identifier of a trial, a stimulus or a row
	Note  // the text of an event that has its own Onset and Duration
	Onset
	Duration
	ChannelName // names the channel of a row's one value
	Invalid     // not zero where the device made the sample up
)

// leftOutAs says why a column is of no use, where nothing more is known.
var leftOutAs = [...]string{
	Value: "not asked for", Aux: "not EEG", Ignored: "text", Counter: "a counter", Clock: "times", Label: "labels", Marker: "other markers",
	Subject: "an identifier", Recording: "an identifier", Block: "an identifier",
	Note: "events", Onset: "events", Duration: "events", ChannelName: "text", Invalid: "a flag",
}

// headings lists what people call each kind of column, as keys. Where a file
// has several of one kind, the earlier heading is the better one.
var headings = map[Role][]string{
	Counter: {"sampleindex", "counter", "samplecounter", "samplenumber", "samplenum", "sampleno", "packagenum",
		"packetnumber", "sample", "samples", "frame", "index", "idx", "row", "unnamed0", "unnamed"},
	Clock: {"timestamp", "timestamps", "time", "times", "t", "seconds", "sec", "secs", "ms", "milliseconds", "millis",
		"micros", "elapsed", "elapsedtime", "unixtime", "unixtimestamp", "unixts", "lsltimestamp", "datetime", "zeit", "temps", "tiempo"},
	Label: slices.Concat([]string{"label", "labels", "class", "classes", "classlabel", "classname", "target", "y", "diagnosis", "outcome"}, vagueLabels),
	Marker: {"marker", "markers", "markerchannel", "markervalue", "trigger", "triggers", "trig", "event", "events",
		"eventid", "eventcode", "stim", "stimulus", "sti", "status", "annotation", "annotations"},
	Subject:     {"subject", "subj", "sub", "participant", "patient", "person", "user", "group"},
	Recording:   {"recording", "source", "file", "filename", "session", "run", "id", "name"},
	Block:       {"segment", "block", "trial", "epoch", "video"},
	ChannelName: {"channel", "electrode", "chname", "channelname"},
	Note:        {"annotationtext"},
	Onset:       {"annotationonset", "eventonset", "eventdate"},
	Duration:    {"annotationduration", "eventduration"},
	Invalid:     {"interpolated", "eeginterpolated"},
}

// vagueLabels head the labels of some tables, and a feature of others.
var vagueLabels = []string{"category", "condition", "state", "stage", "sleepstage", "trialtype"}

// lastRank is that of a column which is known by part of its heading, or by its values.
const lastRank = 100

// deviceCounterRank is that of a counter known by its values. It tells more than a row's number does.
var deviceCounterRank = slices.Index(headings[Counter], "frame")

// auxWords begin the names of what else tables hold, beside what device.KindOf knows.
var auxWords = strings.Fields("analog digital other not date event marker sampling sfreq packet validation dt age sex gender")

var (
	// identifier matches "MovieID", "movie_id" and "ID movie". To tell them from "centroid",
	// those in one case need a known stem.
	identifier   = regexp.MustCompile(`[\p{Ll}\d]I[Dd]$|(?i:(?:^|\PL)(?:uu|video|clip|image|stim|stimulus|record|device|task|window|sample|row|case)?id(?:\PL|$))`)
	numberSuffix = regexp.MustCompile(`(?:id|no|nr|num|number|index|idx|code|name)$`)
	// marking matches the headings that make a signal's column of codes a marker.
	marking = regexp.MustCompile(`(?i)marker|trigger|event|^trg`)
	// electrode matches the keys of the 10-20 system's positions and its extensions'.
	electrode = regexp.MustCompile(`^(?:eeg)?(?:fp|af|f|ft|fc|t|c|tp|cp|p|po|o|i|a|m)(?:z|[1-9]|10)(?:ref)?$`)
)

// roleOf judges a column by its name. A lower rank is a surer sign.
func roleOf(name string) (r Role, rank int) {
	key, words := cell.Key(name), cell.Words(name)
	for r, keys := range headings {
		if rank := slices.Index(keys, key); rank >= 0 {
			return r, rank
		}
	}
	// "Marker0", "STI 014", "SubjectID", "trial number"
	if rank := slices.Index(headings[Marker], strings.TrimRight(key, "0123456789")); rank >= 0 {
		return Marker, rank
	}
	stem := numberSuffix.ReplaceAllString(key, "")
	for _, r := range []Role{Subject, Recording, Block} {
		if rank := slices.Index(headings[r], stem); rank >= 0 {
			return r, rank
		}
	}
	switch {
	case strings.HasPrefix(key, "time") && strings.HasSuffix(key, "hz"): // OpenViBE's "Time:512Hz"
		return Clock, 0
	case strings.Contains(key, "label"), slices.Contains(words, "target"):
		return Label, lastRank
	case identifier.MatchString(name):
		return Block, lastRank
	case device.KindOf(name) == dataset.Other, len(words) > 0 && slices.Contains(auxWords, words[0]), key == "x", key == "z":
		return Aux, 0
	}
	return Value, 0
}

// ReadsAsChannel reports whether a column with this heading is taken for a channel of that very name.
func ReadsAsChannel(heading string) bool {
	role, _ := roleOf(heading)
	name, _ := cell.CutUnit(heading)
	return role == Value && name == heading && !cell.IsNumber([]byte(heading))
}

// IsElectrode recognises the positions of the 10-20 system and its extensions.
func IsElectrode(name string) bool { return electrode.MatchString(cell.Key(name)) }

// IsNumberedChannel recognises "ch1", "EXG Channel 0" and "EEG".
func IsNumberedChannel(name string) bool {
	words := cell.Words(name)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return !slices.Contains([]string{"ch", "chan", "channel", "eeg", "exg", "electrode", "raw"}, word)
	})
}

func isNumeral(text string) bool { return strings.Trim(text, "0123456789- ") == "" }

// isEEG reports whether a column's heading leaves no doubt, whatever its values are.
func (col *Column) isEEG() bool {
	return cell.Microvolts(col.Unit) != 0 || IsElectrode(col.Name) || strings.Contains(col.Name, "-") && device.KindOf(col.Name) == dataset.EEG
}

// isChannel reports whether a column is headed as a channel.
func (col *Column) isChannel() bool { return col.isEEG() || IsNumberedChannel(col.Name) }
