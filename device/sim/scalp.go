package sim

import (
	"math"
	"slices"
	"strings"
)

// A point is on the scalp seen from above, with Cz at 0,0, T8 at 1,0 and Fpz at 0,1.
type point struct{ x, y float64 }

// share is how much of a source at q, of some width, an electrode at p picks up.
func (p point) share(q point, width float64) float32 {
	distance := math.Hypot(p.x-q.x, p.y-q.y) / width
	return float32(math.Exp(-distance * distance / 2))
}

// A site is an electrode's place, with its share of alpha and of a blink.
type site struct {
	name         string
	alpha, blink float32
	at           point
}

// The first 16 are in OpenBCI's usual order.
var sites = []site{
	{"Fp1", 0.2, 1, point{-0.31, 0.95}}, {"Fp2", 0.2, 1, point{0.31, 0.95}},
	{"C3", 0.45, 0.15, point{-0.5, 0}}, {"C4", 0.45, 0.15, point{0.5, 0}},
	{"P7", 0.7, 0.04, point{-0.81, -0.59}}, {"P8", 0.7, 0.04, point{0.81, -0.59}},
	{"O1", 1, 0.02, point{-0.31, -0.95}}, {"O2", 1, 0.02, point{0.31, -0.95}},
	{"F7", 0.2, 0.4, point{-0.81, 0.59}}, {"F8", 0.2, 0.4, point{0.81, 0.59}},
	{"F3", 0.3, 0.4, point{-0.41, 0.52}}, {"F4", 0.3, 0.4, point{0.41, 0.52}},
	{"T7", 0.35, 0.08, point{-1, 0}}, {"T8", 0.35, 0.08, point{1, 0}},
	{"P3", 0.8, 0.05, point{-0.41, -0.52}}, {"P4", 0.8, 0.05, point{0.41, -0.52}},
	{"Fpz", 0.2, 1, point{0, 1}}, {"Fz", 0.3, 0.4, point{0, 0.5}}, {"Cz", 0.45, 0.15, point{0, 0}},
	{"Pz", 0.8, 0.05, point{0, -0.5}}, {"Oz", 1, 0.02, point{0, -1}},
}

const usualSites = 16

// Names returns the 10-20 names of a wearer's first electrodes, 16 at most.
func Names(channels int) []string {
	var names []string
	for _, site := range sites[:min(channels, usualSites)] {
		names = append(names, site.name)
	}
	return names
}

// siteOf places an electrode by its name or, if that is not known, by its number.
func siteOf(name string, channel int) site {
	if i := slices.IndexFunc(sites, func(s site) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
		return sites[i]
	}
	return sites[channel%usualSites]
}

// The sources of what a wearer does on cue.
const (
	visual = iota
	parietal
	leftMotor
	rightMotor
	leftJaw
	rightJaw
	eyelids
	numSources
)

func (s site) shares() [numSources]float32 {
	return [...]float32{
		visual:     s.at.share(point{0, -1}, 0.6),
		parietal:   s.at.share(point{0, -0.4}, 0.8),
		leftMotor:  s.at.share(point{-0.5, 0}, 0.45),
		rightMotor: s.at.share(point{0.5, 0}, 0.45),
		leftJaw:    s.at.share(point{-1, 0.3}, 0.7),
		rightJaw:   s.at.share(point{1, 0.3}, 0.7),
		eyelids:    s.blink,
	}
}
