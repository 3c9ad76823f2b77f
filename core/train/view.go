package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// maxTriedWidth bounds the features that are tried without being asked for.
const maxTriedWidth = 2700

// A view is one kind of features, with a row for each of a job's items. Nothing
// in it is fitted, so all folds share it.
type view struct {
	kind features.Kind
	// spec is nil for a table.
	spec  *pipeline.Spec
	width int
	x     []float32
}

func (v *view) row(i int) []float32 { return v.x[i*v.width:][:v.width] }

func (j *job) loadTable() error {
	table := j.set.Table
	if cmp.Or(j.Recipe.Features, features.Raw) != features.Raw {
		return fmt.Errorf("%s features need a signal, and these data are rows of features; if each row is a window of samples, give --rate", j.Recipe.Features)
	}
	if at := slices.IndexFunc(table.X, func(v float32) bool { return v-v != 0 }); at >= 0 {
		return fmt.Errorf("feature %d of row %d is %v", at%table.Width+1, at/table.Width+1, table.X[at])
	}
	j.items, j.views = rowItems(table), []*view{{kind: features.Raw, width: table.Width, x: table.X}}
	if repeats := tieRepeats(j.items, j.views[0]); repeats > 0 {
		j.warnf("%d rows are copies of others, so validation keeps each with its original", repeats)
	}
	return j.keepClasses()
}

func (j *job) loadRecordings(ctx context.Context) error {
	specs, err := j.specs(ctx)
	if err != nil {
		return err
	}
	j.sources = newSources(j.set.Recordings)
	found, err := j.survey(ctx, specs[0])
	if err != nil {
		return err
	}
	if err := found.explain(specs[0], j.set.Classes); err != nil {
		return err
	}
	// Samples seldom win, so they are not worth the loss of any windows.
	width := 0
	for _, spec := range specs {
		if width > 0 && spec.Features == features.Raw && len(found.items) > maxValues/4/spec.Width() {
			continue
		}
		width += spec.Width()
		j.views = append(j.views, &view{kind: spec.Features, spec: &spec, width: spec.Width()})
	}
	j.items = pick(found.items, thin(found.items, len(j.set.Classes), cmp.Or(j.MaxWindows, maxValues/width)))
	j.leftOut = found.leftOut
	j.leftOut.Surplus = len(found.items) - len(j.items)
	if len(j.items) > math.MaxInt/4/width {
		return errors.New("so many windows do not fit in memory; lower --max-windows")
	}
	if err := j.keepClasses(); err != nil {
		return err
	}
	return j.extract(ctx)
}

// specs gives a pipeline for each kind of features to try. They cut the same windows.
func (j *job) specs(ctx context.Context) ([]pipeline.Spec, error) {
	precut := 0
	if first := j.set.Recordings[0]; first.Precut {
		err := first.Play(ctx, func(c dataset.Chunk) error {
			precut += len(c.Samples) / first.Layout.Channels
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	kinds := []features.Kind{j.Recipe.Features}
	if j.Recipe.Features == "" {
		kinds = []features.Kind{features.EEG, features.Spatial, features.Covariance, features.Raw}
	}
	var specs []pipeline.Spec
	var firstErr error
	for _, kind := range kinds {
		spec := j.Pipeline
		spec.Features = kind
		spec = spec.WithDefaults(Layout(j.set), precut)
		if err := spec.Validate(); err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		enoughChannels := kind == features.EEG || kind == features.Raw || spec.Channels > 1
		if len(kinds) == 1 || enoughChannels && (specs == nil || spec.Width() <= maxTriedWidth) {
			specs = append(specs, spec)
		}
	}
	if specs == nil {
		return nil, firstErr
	}
	return specs, nil
}

// Layout is the signal that a model fitted to a set takes by default: the
// channels of the first recording that names them, at the lowest rate of any.
func Layout(set *dataset.Set) dataset.Layout {
	var common dataset.Layout
	for _, r := range set.Recordings {
		if common.Channels == 0 || common.Names == nil && r.Layout.Names != nil {
			common.Channels, common.Names = r.Layout.Channels, r.Layout.Names
		}
		if common.Rate == 0 || r.Layout.Rate != 0 && r.Layout.Rate < common.Rate {
			common.Rate = r.Layout.Rate
		}
	}
	if set.Channels != nil {
		common.Channels, common.Names = len(set.Channels), set.Channels
	}
	return common
}
