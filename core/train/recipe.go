package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// A Kind names a kind of classifier.
type Kind string

// The kinds of classifier.
const (
	MLP       Kind = "mlp"
	LinearSVM Kind = "svm-linear"
	RBFSVM    Kind = "svm-rbf"
)

// A Recipe holds a classifier's settings. In [Options], one that is set is used
// as it is, and one that is zero or nil is searched for or takes a default.
type Recipe struct {
	// Model, if empty, is searched for among the kinds that have the settings given.
	Model    Kind          `json:"model"`
	Features features.Kind `json:"features"`

	// C is for both SVMs, and Gamma for the RBF one.
	C     float64 `json:"c,omitempty"`
	Gamma float64 `json:"gamma,omitempty"`
	// Loss is for the MLP. A linear SVM takes mlp.Hinge in place of its squared hinge.
	Loss mlp.Loss `json:"loss,omitempty"`

	Hidden []int `json:"hidden,omitempty"`
	// HiddenPCA asks for one hidden layer, with a unit for each principal
	// component that it takes to hold PCAShare of the variance.
	HiddenPCA  bool           `json:"hidden_pca,omitempty"`
	Activation mlp.Activation `json:"activation,omitempty"`
	Alpha      *float64       `json:"alpha,omitempty"`
	L2         *float64       `json:"l2,omitempty"`
	Optimizer  mlp.Optimizer  `json:"optimizer,omitempty"`
	Rate       float64        `json:"lr,omitempty"`
	Decay      *float64       `json:"lr_decay,omitempty"`
	Momentum   *float64       `json:"momentum,omitempty"`
	// Epochs, if 0, is found by early stopping.
	Epochs int `json:"epochs,omitempty"`
	Batch  int `json:"batch,omitempty"`
}

// String names the kind and the settings that a search varies.
func (r Recipe) String() string {
	var settings []string
	add := func(given bool, format string, value any) {
		if given {
			settings = append(settings, fmt.Sprintf(format, value))
		}
	}
	add(r.C != 0, "C %.3g", r.C)
	add(r.Gamma != 0, "gamma %.3g", r.Gamma)
	add(r.Hidden != nil, "hidden %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Hidden), "[]"), " ", ","))
	add(r.Activation != "", "%s", r.Activation)
	add(valueOr(r.Alpha, 0) != 0, "alpha %g", valueOr(r.Alpha, 0))
	add(r.Epochs != 0, "%d epochs", r.Epochs)
	if settings == nil {
		settings = []string{"blended"}
	}
	return fmt.Sprintf("%s on %s features (%s)", r.Model, r.Features, strings.Join(settings, ", "))
}

func valueOr(given *float64, otherwise float64) float64 {
	if given == nil {
		return otherwise
	}
	return *given
}

// A setting is one field of a recipe, by name, with the kinds that have it.
type setting struct {
	name  string
	given bool
	kinds []Kind
}

// hingesSVM reports whether a hinge loss is meant for an SVM too. Alone, it asks for an MLP.
func (r Recipe) hingesSVM() bool {
	return r.Loss == mlp.Hinge && (r.Model != "" || r.C != 0 || r.Gamma != 0)
}

func (r Recipe) settings() []setting {
	network := []Kind{MLP}
	loss := network
	if r.hingesSVM() {
		loss = []Kind{MLP, LinearSVM, RBFSVM}
	}
	return []setting{
		{"C", r.C != 0, []Kind{LinearSVM, RBFSVM}},
		{"Gamma", r.Gamma != 0, []Kind{RBFSVM}},
		{"Loss", r.Loss != "", loss},
		{"Hidden", r.Hidden != nil || r.HiddenPCA, network},
		{"Activation", r.Activation != "", network},
		{"Alpha", r.Alpha != nil, network},
		{"L2", r.L2 != nil, network},
		{"Optimizer", r.Optimizer != "", network},
		{"LR", r.Rate != 0, network},
		{"LrDecay", r.Decay != nil, network},
		{"Momentum", r.Momentum != nil, network},
		{"Epochs", r.Epochs != 0, network},
		{"Batch", r.Batch != 0, network},
	}
}

// kinds lists the kinds that the recipe allows, the smallest first. Unless it
// names one, a kind is allowed if it has all the settings given, or else if no
// kind has them all and it has some.
func (r Recipe) kinds() []Kind {
	if r.Model != "" {
		return []Kind{r.Model}
	}
	var all, some []Kind
	for _, kind := range []Kind{LinearSVM, MLP, RBFSVM} {
		has, lacks := false, false
		for _, s := range r.settings() {
			has = has || s.given && slices.Contains(s.kinds, kind)
			lacks = lacks || s.given && !slices.Contains(s.kinds, kind)
		}
		if !lacks {
			all = append(all, kind)
		}
		if has {
			some = append(some, kind)
		}
	}
	if all == nil {
		return some
	}
	return all
}

// Validate reports a setting that the recipe's kind does not have, or that
// contradicts another.
func (r Recipe) Validate() error {
	switch {
	case !slices.Contains([]Kind{"", MLP, LinearSVM, RBFSVM}, r.Model):
		return fmt.Errorf("unknown model %q: choose mlp, svm-linear, svm-rbf or auto", r.Model)
	case valueOr(r.Alpha, 0) != 0 && cmp.Or(r.Activation, mlp.LeakyReLU) != mlp.LeakyReLU:
		return fmt.Errorf("Recipe.Alpha is the slope of leaky-relu, and %s has none", r.Activation)
	case r.Momentum != nil && r.Optimizer != mlp.SGD:
		return errors.New("Recipe.Momentum needs Recipe.Optimizer sgd")
	}
	if r.Features != "" {
		if err := r.Features.Check(); err != nil {
			return err
		}
	}
	for _, s := range r.settings() {
		if s.given && r.Model != "" && !slices.Contains(s.kinds, r.Model) {
			return fmt.Errorf("%s is not a setting of %s", "Recipe."+s.name, r.Model)
		}
	}
	return nil
}
