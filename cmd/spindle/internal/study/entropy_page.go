package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/entropy"
)

// paperEntropy is each layer's final entropy by α, read from Figure 5. The
// authors' code adds the logarithm of the number of bins, which Equation 2 does not.
var paperEntropy = map[float64][]float64{0: {5.5, 5.8, 5.4, 5.4, 5.7}, 0.1: {7.65, 7.55, 7.25, 6.9, 7.55}, 0.4: {8.3, 8.1, 7.85, 7.6, 7.5}}

// paperTopAlpha is the last α of Figure 5.
const paperTopAlpha = 0.4

func (s entropySet) all() []profile { return slices.Concat(s.ByAlpha, s.Even, s.Tapering) }

func (f *entropyFindings) claims() []page.Claim {
	return []page.Claim{
		needs(f.Settings.Alphas[1] <= paperTopAlpha, fmt.Sprint("an α above 0 and up to ", paperTopAlpha), f.alphaClaim()),
		needs(f.Settings.Epochs >= 2, "two epochs or more", f.fallClaim()),
		f.shallowClaim("worst loss", "%.3f", func(p profile) estimate { return p.Lowest }),
		f.shallowClaim("highest entropy", "%.2f", func(p profile) estimate { return p.Final }),
		f.performanceClaim(),
		needs(f.Settings.Epochs >= 3, "three epochs or more, since any two points correlate", f.klClaim()),
	}
}

func (f *entropyFindings) alphaClaim() page.Claim {
	var steps []estimate
	for _, s := range f.Sets {
		for a := 1; a < len(s.ByAlpha) && s.ByAlpha[a].Alpha <= paperTopAlpha; a++ {
			steps = append(steps, s.ByAlpha[a].Final.minus(s.ByAlpha[a-1].Final))
		}
	}
	return judge("Entropy rises with α, from 0 to 0.4.", "Final mean entropy at α = "+join(f.Settings.Alphas)+": "+list(f.Sets, func(s entropySet) string {
		return s.Data + " " + join(each(s.ByAlpha, func(p profile) string { return p.Final.text("%.2f") }))
	}), steps...)
}

func (f *entropyFindings) fallClaim() page.Claim {
	var falls []estimate
	for _, s := range f.Sets {
		for _, p := range s.all() {
			falls = append(falls, p.falls...)
		}
	}
	// The claim is about most layers, so each is one vote.
	votes := estimateOf(each(falls, func(e estimate) float64 { return float64(cmp.Compare(e.Mean, 0)) }))
	return judge("The entropy of most layers falls as training goes on.",
		fmt.Sprintf("From the first epoch to the last it fell in %.0f %% of %d layers. The mean change is %+.2f nats.",
			100*share(falls, func(e estimate) bool { return e.Mean > 0 }), len(falls), -average(falls).Mean), votes)
}

// shallowClaim is that a figure is highest with the fewest layers.
func (f *entropyFindings) shallowClaim(text, verb string, figure func(profile) estimate) page.Claim {
	var comparisons []estimate
	for _, s := range f.Sets {
		for _, deeper := range s.Even[1:] {
			comparisons = append(comparisons, figure(s.Even[0]).minus(figure(deeper)))
		}
	}
	return judge("With layers of one width, two layers have the "+text+".", "By depth from two: "+list(f.Sets, func(s entropySet) string {
		return s.Data + " " + join(each(s.Even, func(p profile) string { return figure(p).text(verb) }))
	}), comparisons...)
}

// performanceClaim holds unless a correlation is clearly there, on Fisher's scale.
func (f *entropyFindings) performanceClaim() page.Claim {
	var slack []estimate
	var correlations []string
	for _, s := range f.Sets {
		networks := slices.Concat(s.Even, s.Tapering)
		r := stat.Correlation(each(networks, func(p profile) float64 { return p.Final.Mean }), each(networks, func(p profile) float64 { return p.Lowest.Mean }), nil)
		slack = append(slack, estimate{Mean: 2/math.Sqrt(float64(len(networks)-3)) - math.Abs(math.Atanh(r))})
		correlations = append(correlations, fmt.Sprintf("%s %+.2f", s.Data, r))
	}
	return judge("There is no strong evidence that entropy is related to performance.",
		"Correlation of final entropy with lowest loss, over the networks of Figures 6 and 7, which counts against the claim if it is twice its standard error: "+
			join(correlations)+".", slack...)
}

func (f *entropyFindings) klClaim() page.Claim {
	var correlations []float64
	for _, s := range f.Sets {
		for _, p := range s.all() {
			for layer, kl := range p.KL {
				correlations = append(correlations, stat.Correlation(kl, p.Entropy[layer], nil))
			}
		}
	}
	r := estimateOf(correlations)
	evidence := fmt.Sprintf("Over the epochs, a layer's KL divergence from its untrained self has a mean correlation of %s with its entropy. "+
		"A like picture would be below −0.5: moving away as entropy falls.", r.text("%+.2f"))
	return judge("KL divergence would give a picture like entropy's. (The paper leaves this for future work.)", evidence, estimate{Mean: -0.5}.minus(r))
}

func (f *entropyFindings) sections() []page.Section {
	var sections []page.Section
	for _, s := range f.Sets {
		byAlpha := profileSection("Figure 5: by α, on "+s.Data, s.ByAlpha, func(p profile) string { return fmt.Sprint("α = ", p.Alpha) })
		byAlpha.Text = "Hidden layers of " + join(alphaHidden) + ". Entropy is Equation 2, taken for each row across a layer's units. KL divergence is that of " +
			"the same 100 bins, pooled over held-out rows, from the untrained layer's. The paper's values are read from its plots, less the ln 100 that its code adds."
		byAlpha.Tables = []page.Table{finalEntropies(s.ByAlpha)}
		depth := func(p profile) string { return join(p.Hidden) }
		sections = append(sections, byAlpha,
			profileSection(fmt.Sprintf("Figures 6 and A2: by depth at α = %g, on %s", depthAlpha, s.Data), s.Even, depth),
			profileSection(fmt.Sprintf("Figures 7 and A3: tapering, by depth at α = %g, on %s", depthAlpha, s.Data), s.Tapering, depth))
	}
	return sections
}

// profileSection has a column for each profile. The charts of a row share their scale.
func profileSection(title string, profiles []profile, name func(profile) string) page.Section {
	rows := [][]page.Chart{
		each(profiles, func(p profile) page.Chart { return plots.Layers(name(p), plots.EntropyLabel, p.Entropy) }),
		each(profiles, func(p profile) page.Chart { return plots.Layers(name(p), "KL divergence, nats", p.KL) }),
		each(profiles, func(p profile) page.Chart { return plots.Learning(name(p), "Loss", p.TrainingLoss, p.ValidationLoss) }),
	}
	for _, row := range rows {
		plots.ShareY(row)
	}
	return page.Section{Title: title, Columns: min(len(profiles), 5), Charts: slices.Concat(rows...)}
}

func finalEntropies(profiles []profile) page.Table {
	table := page.Table{Caption: "Final entropy of layers 1 to 5, nats", Head: []string{"α", "Here", "The paper's, on MNIST", "Lowest loss"}}
	for _, p := range profiles {
		table.Add(fmt.Sprint(p.Alpha),
			join(each(p.Entropy, func(byEpoch []float64) string { return fmt.Sprintf("%.2f", byEpoch[len(byEpoch)-1]) })),
			join(each(paperEntropy[p.Alpha], func(v float64) string { return fmt.Sprintf("%.2f", v-math.Log(entropy.Bins)) })),
			p.Lowest.text("%.3f"))
	}
	return table
}
