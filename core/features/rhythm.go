package features

// A rhythm is a band of frequencies, in Hz.
type rhythm struct {
	name      string
	low, high float64
}

type rhythms []rhythm

var classicalRhythms = rhythms{{"delta", 0.5, 4}, {"theta", 4, 8}, {"alpha", 8, 13}, {"beta", 13, 30}, {"gamma", 30, 45}}

// within returns those that start well inside a shape's band, and ends them there.
func (r rhythms) within(s Shape) rhythms {
	var kept rhythms
	for _, band := range r {
		if band.high = min(band.high, s.top()); band.high > 1.2*band.low {
			kept = append(kept, band)
		}
	}
	return kept
}

func (r rhythms) top(s Shape) (top float64) {
	for _, band := range r {
		top = max(top, min(band.high, s.top()))
	}
	return top
}

func (r rhythms) names() (names []string) {
	for _, band := range r {
		names = append(names, band.name)
	}
	return names
}

func (r rhythms) bins(rate float64, size int) (bins []binRange) {
	for _, band := range r {
		bins = append(bins, binsOf(band.low, band.high, rate, size))
	}
	return bins
}
