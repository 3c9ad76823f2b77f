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

// task scales both sides of a division by a transform fitted to its training
// side. Copies of a row count once.
func (d *Data) task(div division, scale scaling) (*task, error) {
	transform, err := scale(d, slices.Compact(slices.Sorted(slices.Values(div.Train))))
	if err != nil {
		return nil, err
	}
	return newTask(d.inputs(div.Train, transform), d.inputs(div.Test, transform)), nil
}

func (d *Data) inputs(rows []int, transform *features.Transform) mlp.Data {
	x, mapper := make([]float32, len(rows)*d.Width), transform.NewMapper()
	for i, row := range rows {
		mapper.Map(x[i*d.Width:][:d.Width], d.row(row))
	}
	return mlp.Data{X: x, Width: d.Width, Outputs: len(d.Classes), Y: d.classesOf(rows)}
}

// holdOutThird is the second paper's split. Its repeats differ only in their
// first weights and the order of the rows.
func (l *lab) holdOutThird(d *Data, scale scaling) (*task, error) {
	return l.holdOutThirdOf(l.Rows, d, scale)
}

func (l *lab) holdOutThirdOf(rows int, d *Data, scale scaling) (*task, error) {
	div, err := d.holdOut(1, 3, l.Seed)
	if err != nil {
		return nil, err
	}
	div = d.thin(div, rows)
	l.describe(d, div)
	return d.task(div, scale)
}
