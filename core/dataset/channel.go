package dataset

// A Kind says what a channel measures, by its name in BIDS. It is empty if that is not known.
type Kind string

// The kinds of channel.
const (
	EEG     Kind = "EEG"
	EOG     Kind = "EOG"
	EMG     Kind = "EMG"
	ECG     Kind = "ECG"
	Trigger Kind = "TRIG"
	Other   Kind = "MISC"
)
