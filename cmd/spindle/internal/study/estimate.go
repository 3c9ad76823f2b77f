package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

// An estimate is a mean with its standard error, which is NaN for a single run
// and 0 for an exact figure. The mean is NaN if no run gave a figure.
type estimate struct {
	Mean, Error float64
	// Diverged counts the runs that did so.
	Diverged int
}

// estimateOf leaves out the values that are NaN, as those of runs that diverged are.
func estimateOf(runs []float64) estimate {
	values := slices.DeleteFunc(slices.Clone(runs), math.IsNaN)
	mean, deviation := stat.MeanStdDev(values, nil)
	return estimate{Mean: mean, Error: stat.StdErr(deviation, float64(len(values)))}
}

func (e estimate) known() bool { return !math.IsNaN(e.Mean) && !math.IsInf(e.Mean, 0) }

func (e estimate) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"mean": nil}
	if e.known() {
		fields["mean"] = e.Mean
	}
	if e.known() && !math.IsNaN(e.Error) {
		fields["standard_error"] = e.Error
	}
	if e.Diverged > 0 {
		fields["diverged"] = e.Diverged
	}
	return json.Marshal(fields)
}

// minus treats the two as independent.
func (e estimate) minus(other estimate) estimate {
	return estimate{Mean: e.Mean - other.Mean, Error: math.Hypot(e.Error, other.Error)}
}

func (e estimate) times(factor float64) estimate {
	return estimate{e.Mean * factor, e.Error * math.Abs(factor), e.Diverged}
}

// average is the mean of the independent estimates that are known.
func average(all []estimate) estimate {
	var sum estimate
	n := 0.0
	for _, e := range all {
		if e.known() {
			sum = estimate{Mean: sum.Mean + e.Mean, Error: math.Hypot(sum.Error, e.Error)}
			n++
		}
	}
	return estimate{Mean: sum.Mean / n, Error: sum.Error / max(n, 1)}
}

// threeDigits stands for a verb where a figure's size is not known beforehand.
const threeDigits = ""

// text spells the estimate out, with a verb of package fmt.
func (e estimate) text(verb string) string {
	if !e.known() {
		return "diverged"
	}
	text, spread := console.Figure(e.Mean, 3), console.Figure(e.Error, 2)
	if verb != threeDigits {
		text, spread = fmt.Sprintf(verb, e.Mean), strings.TrimPrefix(fmt.Sprintf(verb, e.Error), "+")
	}
	if e.Error > 0 {
		text += " ± " + spread
	}
	if e.Diverged > 0 {
		text += fmt.Sprintf(" (%d diverged)", e.Diverged)
	}
	return text
}

func (e estimate) percent() string { return e.times(100).text("%.2f") }

// points spells out a difference of accuracies.
func (e estimate) points() string { return e.times(100).text("%+.2f") }

// judge decides a claim from comparisons that it expects to be above zero. One with no standard error does not count.
func judge(text, evidence string, comparisons ...estimate) page.Claim {
	var pro, con int
	for _, c := range comparisons {
		if c.Mean > 2*c.Error {
			pro++
		} else if c.Mean < -2*c.Error {
			con++
		}
	}
	claim := page.Claim{Text: text, Verdict: page.Undecided, Evidence: evidence}
	switch {
	case pro > 0 && con > 0:
		claim.Verdict = page.InPart
	case con > 0:
		claim.Verdict = page.Failed
	case 2*pro > len(comparisons):
		claim.Verdict = page.Held
	}
	if len(comparisons) > 1 {
		claim.Evidence += fmt.Sprintf(" Of %d comparisons, %d for and %d against.", len(comparisons), pro, con)
	}
	return claim
}

// needs withholds the verdict on a claim, and its evidence, unless what it needs was run.
func needs(met bool, what string, claim page.Claim) page.Claim {
	if met {
		return claim
	}
	return page.Claim{Text: claim.Text, Verdict: page.NotTested, Evidence: "It needs " + what + "."}
}

// needsLeaky is for a claim about the slopes that are called leaky.
func (s Settings) needsLeaky(claim page.Claim) page.Claim {
	return needs(s.Alphas[1] <= mostLeaky, fmt.Sprintf("an α above 0 and up to %g", mostLeaky), claim)
}

// needsLinear is for a claim about the network with no nonlinearity.
func (s Settings) needsLinear(claim page.Claim) page.Claim {
	return needs(slices.Contains(s.Alphas, 1), "α = 1", claim)
}

func compareMeans(a, b estimate) int { return cmp.Compare(a.Mean, b.Mean) }
