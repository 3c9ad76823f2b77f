package features

import (
	"fmt"
	"slices"
)

const (
	maxOrder = 24 // of the autoregressive model
	maxLag   = 32 // between samples whose difference is described
	// Decimation keeps the rate at this multiple of the band's top, or more.
	oversampling = 2.5
)

// An eegPlan says which features a shape of window has room for.
type eegPlan struct {
	// stride is how many samples are averaged into one, so that the model and
	// the lags spend nothing on frequencies that the filter removed.
	stride int
	// rate and length describe the window after that.
	rate   float64
	length int
	edges  []float64
	// rhythms holds the first band of each rhythm that has any, then their end.
	rhythms []int
	lags    []int
	order   int
}

func planEEG(s Shape) *eegPlan {
	p := &eegPlan{stride: max(1, int(min(s.Rate/(oversampling*s.top()), float64(s.Window/MinWindow))))}
	p.rate, p.length = s.Rate/float64(p.stride), s.Window/p.stride
	p.order = min(maxOrder, p.length/4)
	for lag := 1; lag <= min(maxLag, p.length/5); lag *= 2 {
		p.lags = append(p.lags, lag)
	}
	p.edges = bandEdges(s.top())
	p.rhythms = []int{0}
	for _, r := range classicalRhythms {
		// A band belongs to the rhythm in which it starts.
		end, _ := slices.BinarySearch(p.edges[:len(p.edges)-1], r.high)
		p.rhythms = slices.Compact(append(p.rhythms, end))
	}
	return p
}

// bandEdges divides the spectrum into bands that widen with frequency.
func bandEdges(top float64) []float64 {
	edges := []float64{0}
	for hz := 2.0; hz < 0.97*top; {
		edges = append(edges, hz)
		switch {
		case hz < 10:
			hz += 2
		case hz < 13:
			hz += 1.5
		case hz < 25:
			hz += 3
		case hz < 80:
			hz += 5
		default:
			hz *= 1.25
		}
	}
	return append(edges, top)
}

// prominences counts the bands that lie between two others within the rhythms.
func (p *eegPlan) prominences() int { return max(0, p.rhythms[len(p.rhythms)-1]-2) }

func (p *eegPlan) band(b int) string { return fmt.Sprintf("%.4g-%.4g Hz", p.edges[b], p.edges[b+1]) }

// names lists one channel's features, in the order that eeg.describe gives them:
// first those that are logarithms, then the others.
func (p *eegPlan) names() (logs, others []string) {
	for b := range len(p.edges) - 1 {
		logs = append(logs, "power "+p.band(b))
	}
	for _, r := range classicalRhythms[:len(p.rhythms)-1] {
		logs = append(logs, "relative "+r.name)
	}
	logs = append(logs, "variance", "kurtosis", "line length", "complexity")
	others = []string{"spectral entropy", "skewness", "mean deviation", "peak", "trough"}
	for _, lag := range p.lags {
		at := fmt.Sprint(" at lag ", lag*p.stride)
		logs = append(logs, "mobility"+at, "bend kurtosis"+at)
		others = append(others, "slope skewness"+at, "bend skewness"+at, "bend mean deviation"+at)
	}
	for b := 1; b <= p.prominences(); b++ {
		others = append(others, "prominence "+p.band(b))
	}
	for k := range p.order {
		others = append(others, fmt.Sprint("reflection ", k+1))
	}
	return logs, others
}
