package interchange

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/libsvm"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/device/table"
)

// IsLIBSVMData goes by the extension of a file of features.
func IsLIBSVMData(path string) (bool, error) {
	switch extension(path) {
	case ".csv", ".npy":
		return false, nil
	case ".libsvm", ".svm":
		return true, nil
	}
	return false, fmt.Errorf("%s must end in .csv, .npy or .libsvm", path)
}

// Features returns a row for each window or row of a set, in the order that a
// model decides on them. It may change a table in the set,
// rather than hold it twice.
func Features(ctx context.Context, m *model.Model, set *dataset.Set, scaled bool) (*table.Matrix, error) {
	matrix := &table.Matrix{Table: dataset.Table{Width: m.Width(), Columns: m.Columns}, Classes: slices.Clone(set.Classes)}
	if err := gather(ctx, matrix, m, set); err != nil {
		return nil, err
	}
	if len(matrix.X) == 0 {
		return nil, errors.New("the data hold no whole window")
	}
	transform := m.Transform
	if !scaled {
		transform = unscaled(m.Width())
	}
	transform.NewMapper().Map(matrix.X, matrix.X)
	if m.Pipeline == nil {
		return matrix, nil
	}
	extractor, err := m.Pipeline.NewExtractor()
	if err != nil {
		return nil, err
	}
	matrix.Columns = extractor.Names(m.Channels())
	return matrix, nil
}

// unscaled returns a scaler that does nothing.
func unscaled(width int) *features.Transform {
	return &features.Transform{Mean: make([]float32, width), Scale: slices.Repeat([]float32{1}, width)}
}

func gather(ctx context.Context, matrix *table.Matrix, m *model.Model, set *dataset.Set) error {
	if set.Table != nil && m.Pipeline == nil {
		t, err := m.Align(set.Table)
		if err != nil {
			return err
		}
		matrix.X, matrix.Y = t.X, t.Y
		return nil
	}
	// One growing slice would leave several times its size behind.
	const blockValues = 1 << 16
	var blocks [][]float32
	values := 0
	err := m.Walk(ctx, set, model.Smoothing{}, func(v *model.Visit) error {
		if values += len(v.Features); values > table.MaxValues {
			return fmt.Errorf("the features are over the limit of %d values; give fewer files at a time", table.MaxValues)
		}
		if len(matrix.X)+len(v.Features) > cap(matrix.X) {
			blocks, matrix.X = append(blocks, matrix.X), make([]float32, 0, max(blockValues, len(v.Features)))
		}
		matrix.X = append(matrix.X, v.Features...)
		matrix.Y = append(matrix.Y, v.Truth)
		return nil
	})
	if err == nil {
		matrix.X = slices.Concat(append(blocks, matrix.X)...)
	}
	return err
}

// DropUnlabelled removes and counts the rows that lack a label where others have one.
// A trainer would take them for a class of their own.
func DropUnlabelled(m *table.Matrix) (dropped int) {
	if m.Classes == nil {
		return 0
	}
	for row, class := range m.Y {
		if class == dataset.Unlabelled {
			dropped++
		} else {
			copy(m.X[(row-dropped)*m.Width:], m.X[row*m.Width:][:m.Width])
		}
	}
	m.X = m.X[:len(m.X)-dropped*m.Width]
	m.Y = slices.DeleteFunc(m.Y, func(class int) bool { return class == dataset.Unlabelled })
	return dropped
}

// NumberLabels gives a matrix the labels that the model's LIBSVM export has. Any
// classes that the model lacks are numbered after its own. It returns each class's label.
func NumberLabels(matrix *table.Matrix, m *model.Model, set *dataset.Set) map[string]string {
	labels, numbers := libsvm.Labels(m.Classes), map[string]string{}
	for i, class := range m.Classes {
		numbers[class] = labels[i]
	}
	next, _ := strconv.Atoi(slices.MaxFunc(labels, byNumber)) // a label is an integer
	for _, class := range set.Classes {
		if numbers[class] == "" {
			next++
			numbers[class] = strconv.Itoa(next)
		}
	}
	for i, class := range matrix.Classes {
		matrix.Classes[i] = numbers[class]
	}
	return numbers
}
