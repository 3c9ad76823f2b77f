package study

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// A task is rows to learn from and rows to be scored on, as a classifier takes them.
type task struct {
	train, test mlp.Data
	// Hash stands for all the rows in a trial's JSON.
	Hash string
}

func newTask(train, test mlp.Data) *task {
	hash := sha256.New()
	for _, d := range []mlp.Data{train, test} {
		fmt.Fprintln(hash, len(d.X), d.Width, d.Outputs, d.Y, d.Targets)
		for values := range slices.Chunk(d.X, 1<<12) {
			_ = binary.Write(hash, binary.LittleEndian, values) // a hash takes any write
		}
	}
	return &task{train, test, fmt.Sprintf("%x", hash.Sum(nil))}
}

// task scales both sides of a split by a transform fitted to its training side.
func (d *Data) task(s split, scale scaling) (*task, error) {
	transform, err := scale(d, s.Train)
	if err != nil {
		return nil, err
	}
	return newTask(d.inputs(s.Train, transform), d.inputs(s.Test, transform)), nil
}

func (d *Data) inputs(rows []int, transform *features.Transform) mlp.Data {
	x, mapper := make([]float32, len(rows)*d.Width), transform.NewMapper()
	for i, row := range rows {
		mapper.Map(x[i*d.Width:][:d.Width], d.row(row))
	}
	if d.target != "" {
		return mlp.Data{X: x, Width: d.Width, Outputs: 1, Targets: d.valuesOf(rows)}
	}
	return mlp.Data{X: x, Width: d.Width, Outputs: len(d.Classes), Y: d.classesOf(rows)}
}

// holdOutThird is the second paper's split. Its repeats differ only in their
// first weights and the order of the rows.
func (r *runner) holdOutThird(d *Data, rows int, scale scaling) (*task, error) {
	s, err := d.holdOut(1, 3, r.Seed)
	if err != nil {
		return nil, err
	}
	s = d.subsample(s, rows)
	r.describe(d, s)
	return d.task(s, scale)
}
