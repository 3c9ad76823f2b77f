package interchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/convert"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/files"
	"github.com/spindle-eeg/spindle/device/table"
)

// Featured describes what Features wrote.
type Featured struct {
	convert.Result
	Scaled bool `json:"scaled"`
	// Labels is LIBSVM's label for each class.
	Labels map[string]string `json:"labels,omitempty"`
	// Dropped counts the windows that lacked a label where others have one. A
	// trainer would take them for a class of their own.
	Dropped int `json:"-"`
}

// Features writes a row for each window or row of a set, in the order that a
// model decides on them, and holds none of them.
func Features(ctx context.Context, path string, m *model.Model, set *dataset.Set, scaled bool) (Featured, error) {
	result := Featured{Scaled: scaled}
	columns, err := featureNames(m)
	if err != nil {
		return result, err
	}
	rows := convert.Rows{Columns: columns, Width: m.Width(), Classes: set.Classes, Target: set.Target}
	if set.Table == nil || set.Table.Groups != nil {
		rows.IDs = convert.RowIDs
	}
	if format, _ := convert.TableFormat(path); format == table.LIBSVM && set.Classes != nil {
		rows.Classes, result.Labels = numberClasses(m, set.Classes), map[string]string{}
		for i, class := range set.Classes {
			result.Labels[class] = rows.Classes[i]
		}
	}
	labelled := set.Classes != nil || set.Target != ""
	transform := m.Transform
	if !scaled {
		transform = features.Identity(m.Width())
	}
	mapper, mapped := transform.NewMapper(), make([]float32, m.Width())
	result.Result, err = rows.Write(path, func(write func(convert.Row) error) error {
		seen := 0
		err := m.Walk(ctx, set, model.Smoothing{}, func(v *model.Visit) error {
			if seen++; labelled && v.Truth == dataset.Unlabelled {
				result.Dropped++
				return nil
			}
			row := convert.Row{X: mapped, Class: v.Truth, Value: v.TrueValue}
			if rows.IDs != nil {
				row.IDs = origin(set, v, seen-1)
			}
			mapper.Map(mapped, v.Features)
			return write(row)
		})
		switch {
		case err == nil && seen == 0:
			return errors.New("the data hold no whole window")
		case err == nil && seen == result.Dropped:
			return errors.New("no whole window has a label; --unlabelled writes them all")
		}
		return err
	})
	return result, err
}

// origin gives the convert.RowIDs of a window, or of a table's row, which has its number for a start.
func origin(set *dataset.Set, v *model.Visit, row int) []string {
	if set.Table != nil {
		group := strconv.Itoa(set.Table.Groups[row] + 1)
		return []string{v.Source + "#" + group, group, strconv.Itoa(row)}
	}
	r, middle := &set.Recordings[v.Recording], (v.Start+v.End)/2
	name := r.Name
	if len(r.Takes) > 1 {
		name = fmt.Sprint(name, "#", r.TakeAt(middle)+1)
	}
	return []string{name, cmp.Or(r.GroupAt(middle), name), strconv.FormatFloat(math.Round(v.Start*1e6)/1e6, 'f', -1, 64)}
}

// numberClasses returns the labels that classes have in the model's LIBSVM export.
// Any that the model lacks are numbered after its own.
func numberClasses(m *model.Model, classes []string) []string {
	labels, numbers := libsvm.Labels(m.Classes), make([]string, len(classes))
	next, _ := strconv.Atoi(slices.MaxFunc(labels, files.CompareLabels)) // a label is an integer
	for i, class := range classes {
		if own := slices.Index(m.Classes, class); own >= 0 {
			numbers[i] = labels[own]
		} else {
			next++
			numbers[i] = strconv.Itoa(next)
		}
	}
	return numbers
}
