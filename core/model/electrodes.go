package model

import (
	"errors"
	"slices"

	"github.com/spindle-eeg/spindle/core/quality"
)

// Electrodes is what a model knows of how its channels depend on each other.
type Electrodes struct {
	Covariance quality.Covariance `json:"-"`
	// Spare is how many bad channels the model goes on deciding without, provided
	// that none of them is Essential, and that they are not all of one of the Groups.
	Spare     int   `json:"spare"`
	Essential []int `json:"essential,omitempty"`
	// Groups holds neighbours that stand in for each other, such as Fp1 and Fp2 for a blink.
	Groups [][]int `json:"groups,omitempty"`
}

func (e *Electrodes) validate(channels int) error {
	outside := func(c int) bool { return c < 0 || c >= channels }
	named := append(slices.Concat(e.Groups...), e.Essential...)
	if e.Spare < 0 || e.Spare > quality.MostRepaired(channels) || slices.ContainsFunc(named, outside) {
		return errors.New("the channels that the model can spare are not among its own")
	}
	return e.Covariance.Validate(channels)
}

// spares reports whether the model can decide without some bad channels. e may be nil.
func (e *Electrodes) spares(bad []bool, count int) bool {
	isBad, isGood := func(c int) bool { return bad[c] }, func(c int) bool { return !bad[c] }
	allBad := func(group []int) bool { return !slices.ContainsFunc(group, isGood) }
	return e != nil && count <= e.Spare && !slices.ContainsFunc(e.Essential, isBad) && !slices.ContainsFunc(e.Groups, allBad)
}
