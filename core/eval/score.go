package eval

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const calibrationBins = 10

// Scores say how well a classifier did. Means over classes take in those that
// are among the true labels.
type Scores struct {
	Accuracy float64 `json:"accuracy"`
	// BalancedAccuracy is the mean recall of the classes.
	BalancedAccuracy float64 `json:"balanced_accuracy"`
	// F1 is the mean F1 of the classes.
	F1 float64 `json:"f1"`
	// AUC is the mean area under the ROC curve of each class against the rest.
	// It is nil if there is only one true class.
	AUC *float64 `json:"auc"`
	// CalibrationError is the mean gap between confidence and accuracy, over
	// ten equal bins of confidence.
	CalibrationError float64 `json:"calibration_error"`
	// Intervals is keyed by the JSON names of the scores above.
	Intervals map[string]Interval `json:"intervals"`
	// Chance is the accuracy of always naming the commonest class, and
	// BalancedChance the balanced accuracy of any guess.
	Chance         float64 `json:"chance"`
	BalancedChance float64 `json:"balanced_chance"`
	// BeatsChance is set if the whole interval of BalancedAccuracy lies above
	// BalancedChance.
	BeatsChance bool `json:"beats_chance"`
	// Confusion has a row for each true class and a column for each predicted one.
	Confusion [][]int       `json:"confusion"`
	PerClass  []ClassScores `json:"per_class"`
	Items     int           `json:"items"`
	Units     int           `json:"units"`
}

// ClassScores are one class's scores. One with nothing to divide by is 0.
type ClassScores struct {
	Items          int      `json:"items"`
	Recall         float64  `json:"recall"`
	RecallInterval Interval `json:"recall_interval"`
	Precision      float64  `json:"precision"`
	F1             float64  `json:"f1"`
}

// Label is the most probable class, and the first of them at a tie.
func Label(probabilities []float32) int {
	return slices.Index(probabilities, slices.Max(probabilities))
}

// Score judges probabilities, which must be finite, against the true classes.
// Units numbers each item's unit from 0, and is nil if items are independent.
// There must be at least one item.
func Score(probabilities []float32, truth, units []int) Scores {
	if len(truth) == 0 || units != nil && len(units) != len(truth) {
		panic("eval: lengths do not match")
	}
	return newOutcomes(truth, units).score(probabilities)
}

// Independent items beyond 1<<bundleBits are dealt at random into that many units.
// That gives the same intervals, without a dozen sums for every item.
const bundleBits = 16

func newOutcomes(truth, units []int) *outcomes {
	o := &outcomes{truth: make([]int16, len(truth)), units: make([]int32, len(truth)), unitCount: count(units)}
	if units == nil {
		o.independent, o.unitCount = true, min(len(truth), 1<<bundleBits)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i, class := range truth {
		o.truth[i] = int16(class)
		switch {
		case units != nil:
			o.units[i] = int32(units[i])
		case i < o.unitCount:
			o.units[i] = int32(i)
		default:
			o.units[i] = random.Int32N(1 << bundleBits)
		}
	}
	return o
}

// reportedUnits counts the units as they were given.
func (o *outcomes) reportedUnits() int {
	if o.independent {
		return len(o.truth)
	}
	return o.unitCount
}

// OneClass reports whether all items were of one class. BalancedAccuracy, F1 and
// the chance levels then mean nothing.
func (s *Scores) OneClass() bool { return s.AUC == nil }

func (o *outcomes) score(probabilities []float32) Scores {
	o.label(probabilities)
	s := Scores{Items: len(o.truth), Units: o.reportedUnits(), Intervals: map[string]Interval{}}
	for range o.classes {
		s.Confusion = append(s.Confusion, make([]int, o.classes))
	}
	for i, class := range o.truth {
		s.Confusion[class][o.labels[i]]++
	}
	var recalls, f1s, areas []estimate
	cases := 0
	for class := range o.classes {
		scores, recall, f1, holders := o.scoreClass(int16(class))
		s.PerClass = append(s.PerClass, scores)
		if scores.Items == 0 {
			continue
		}
		cases += holders
		s.Chance = max(s.Chance, float64(scores.Items)/float64(s.Items))
		recalls, f1s = append(recalls, recall), append(f1s, f1)
		if scores.Items < s.Items {
			areas = append(areas, o.area(int16(class)))
		}
	}
	record := func(name string, e estimate) float64 {
		s.Intervals[name] = e.interval(o.unitCount, cases)
		return e.value
	}
	items := o.sum(func(int) float64 { return 1 })
	s.Accuracy = record("accuracy", ratio(o.sum(o.correct), items))
	s.CalibrationError = record("calibration_error", ratio(o.miscalibration(), items))
	s.BalancedAccuracy, s.F1, s.BalancedChance = mean(recalls).value, mean(f1s).value, 1/float64(len(recalls))
	if len(areas) > 0 {
		record("balanced_accuracy", mean(recalls))
		record("f1", mean(f1s))
		s.AUC = new(record("auc", mean(areas)))
		s.BeatsChance = s.Intervals["balanced_accuracy"][0] > s.BalancedChance
	}
	return s
}

// outcomes holds what is known of each item, in as few bytes as will do.
type outcomes struct {
	probabilities      []float32
	truth, labels      []int16
	units              []int32
	classes, unitCount int
	independent        bool
}

func (o *outcomes) label(probabilities []float32) {
	if len(probabilities)%len(o.truth) != 0 {
		panic("eval: lengths do not match")
	}
	o.probabilities, o.classes, o.labels = probabilities, len(probabilities)/len(o.truth), make([]int16, 0, len(o.truth))
	for row := range slices.Chunk(probabilities, o.classes) {
		o.labels = append(o.labels, int16(Label(row)))
	}
}

// sum totals a value of each item by unit.
func (o *outcomes) sum(value func(i int) float64) []float64 {
	sums := make([]float64, o.unitCount)
	for i, unit := range o.units {
		sums[unit] += value(i)
	}
	return sums
}

func (o *outcomes) correct(i int) float64 { return indicator(o.labels[i] == o.truth[i]) }

func indicator(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (o *outcomes) scoreClass(class int16) (s ClassScores, recall, f1 estimate, holders int) {
	actual := o.sum(func(i int) float64 { return indicator(o.truth[i] == class) })
	named := o.sum(func(i int) float64 { return indicator(o.labels[i] == class) })
	hits := o.sum(func(i int) float64 { return indicator(o.truth[i] == class) * o.correct(i) })
	holders = floats.Count(func(n float64) bool { return n > 0 }, actual)
	recall = ratio(hits, actual)
	s = ClassScores{
		Items:          int(floats.Sum(actual)),
		Recall:         recall.value,
		RecallInterval: Interval{0, 1},
		Precision:      ratio(hits, named).value,
	}
	if holders > 0 {
		s.RecallInterval = recall.interval(holders, holders)
	}
	floats.Add(named, actual)
	floats.Scale(2, hits)
	f1 = ratio(hits, named)
	s.F1 = f1.value
	return s, recall, f1, holders
}

// area is the share of pairs, one item in the class and one not, that the
// class's probability puts in the right order. Ties count half.
func (o *outcomes) area(class int16) estimate {
	type ranked struct {
		probability float32
		item        int32
	}
	order := make([]ranked, len(o.truth))
	inside := 0.0
	for i, actual := range o.truth {
		order[i] = ranked{o.probabilities[i*o.classes+int(class)], int32(i)}
		inside += indicator(actual == class)
	}
	outside := float64(len(order)) - inside
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(a.probability, b.probability) })

	// An item's placement is the share of the other side that it is rightly ordered against.
	placedInside, placedOutside := make([]float64, o.unitCount), make([]float64, o.unitCount)
	var insideBelow, outsideBelow float64
	for len(order) > 0 {
		tied, tiedInside := 0, 0.0
		for ; tied < len(order) && order[tied].probability == order[0].probability; tied++ {
			tiedInside += indicator(o.truth[order[tied].item] == class)
		}
		tiedOutside := float64(tied) - tiedInside
		for _, r := range order[:tied] {
			if o.truth[r.item] == class {
				placedInside[o.units[r.item]] += (outsideBelow + tiedOutside/2) / outside
			} else {
				placedOutside[o.units[r.item]] += 1 - (insideBelow+tiedInside/2)/inside
			}
		}
		insideBelow, outsideBelow, order = insideBelow+tiedInside, outsideBelow+tiedOutside, order[tied:]
	}
	e := ratio(placedInside, o.sum(func(i int) float64 { return indicator(o.truth[i] == class) }))
	floats.Add(e.influence, ratio(placedOutside, o.sum(func(i int) float64 { return indicator(o.truth[i] != class) })).influence)
	return e
}

// miscalibration gives each unit's part in the gaps of the confidence bins.
func (o *outcomes) miscalibration() []float64 {
	gap := func(i int) (bin int, size float64) {
		confidence := float64(o.probabilities[i*o.classes+int(o.labels[i])])
		return min(int(confidence*calibrationBins), calibrationBins-1), o.correct(i) - confidence
	}
	var gaps [calibrationBins]float64
	for i := range o.truth {
		bin, size := gap(i)
		gaps[bin] += size
	}
	return o.sum(func(i int) float64 {
		bin, size := gap(i)
		return size * math.Copysign(1, gaps[bin])
	})
}
