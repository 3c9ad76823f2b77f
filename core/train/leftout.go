package train

import (
	"fmt"
	"strings"
)

// LeftOut counts the labelled windows that were neither trained on nor scored.
type LeftOut struct {
	Flat    int `json:"flat"`
	Railed  int `json:"railed"`
	Glitch  int `json:"glitch"`
	LeadOff int `json:"lead_off"`
	// LooseReference counts those in which all the channels moved as one.
	LooseReference int `json:"loose_reference"`
	// Channel names the channel that spoiled the most windows.
	Channel string `json:"worst_channel,omitempty"`
	// Of the windows that were laid from markers, Edge counts those that reach past
	// an end of their recording, and Gap those that hold a gap. Disputed counts
	// those that touch a stretch marked bad, or lie in trials of two classes.
	Edge     int `json:"edge"`
	Gap      int `json:"gap"`
	Disputed int `json:"disputed"`
	// Repeated counts copies of other windows, which were used once.
	Repeated int `json:"repeated"`
	// Surplus counts sound windows of the commonest classes that did not fit in memory.
	Surplus int `json:"surplus"`
	// InvalidFrames counts frames that held NaN or infinity, and so were gaps.
	InvalidFrames int64 `json:"invalid_frames"`
}

// Bad is the number of windows left out for their signal.
func (l LeftOut) Bad() int { return l.Flat + l.Railed + l.Glitch + l.LeadOff + l.LooseReference }

// Trials is the number of windows that markers asked for in vain.
func (l LeftOut) Trials() int { return l.Edge + l.Gap + l.Disputed }

func (l LeftOut) whyTrials() string {
	var reasons []string
	add := func(count int, reason string) {
		if count > 0 {
			reasons = append(reasons, fmt.Sprint(count, " ", reason))
		}
	}
	add(l.Edge, "past an end of the recording")
	add(l.Gap, "across a gap")
	add(l.Disputed, "in a stretch marked bad or in trials of two classes")
	return strings.Join(reasons, ", ")
}

// add takes in what one surveyor counts.
func (l *LeftOut) add(other LeftOut) {
	l.Flat += other.Flat
	l.Railed += other.Railed
	l.Glitch += other.Glitch
	l.LeadOff += other.LeadOff
	l.LooseReference += other.LooseReference
	l.Edge += other.Edge
	l.Gap += other.Gap
	l.Disputed += other.Disputed
	l.InvalidFrames += other.InvalidFrames
}
