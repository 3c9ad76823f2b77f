package svm

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/internal/team"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// A gram is the kernel matrix of the training rows. The solver asks it for two
// things only: a small square block, and the product of some rows with a vector.
// Neither depends on what is cached, nor on how many workers there are.
type gram struct {
	data  *dataset.Table
	space space
	cache *cache
	team  *team.Team

	square  points
	packed  kernel.Packed
	fetches []fetch
	jobs    []tileJob
	scratch []tileScratch
}

// A fetch is what one batch of rows needs from one panel.
type fetch struct {
	panel *panel
	// lines holds each row's cache line, or nil.
	lines [][]float32
	// missing indexes the lines to be computed, whose rows are placed.
	missing []int
	rows    []int32
	placed  points
}

// A tileJob is one tile of a fetch, with the sums for its columns.
type tileJob struct {
	fetch *fetch
	tile  int
	sums  []float64
}

type tileScratch struct {
	placed   points
	products []float32
	lines    [][]float32
	sums     [tileColumns]float32
}

func newGram(t *task) *gram {
	return &gram{
		data:    t.data,
		space:   newSpace(t.data.X, t.data.Width, float32(t.Gamma)),
		cache:   newCache(t.CacheBytes),
		team:    team.New(t.Threads),
		scratch: make([]tileScratch, t.Threads),
	}
}

func (g *gram) close() {
	g.team.Stop()
	g.cache.close()
}

// panels returns the panels for the given columns. It fails if their squared
// lengths overflow.
func (g *gram) panels(columns []int32) ([]*panel, error) {
	parts := slices.Collect(slices.Chunk(columns, tileColumns))
	tiles := make([]*kernel.Packed, len(parts))
	g.team.Each(len(parts), func(worker, job int) {
		placed := &g.scratch[worker].placed
		g.space.placeSome(placed, g.data.X, parts[job])
		tiles[job] = placed.pack()
	})
	if slices.Contains(tiles, nil) {
		return nil, errTooLarge
	}
	var panels []*panel
	for part := range slices.Chunk(columns, panelColumns) {
		count := min(len(tiles), panelColumns/tileColumns)
		panels = append(panels, &panel{columns: part, tiles: tiles[:count], slotOf: slices.Repeat([]int32{noSlot}, g.data.Rows())})
		tiles = tiles[count:]
	}
	return panels, nil
}

// jobRows is how many rows one worker takes at a time.
const jobRows = 32

// place replaces p with the images of the given rows.
func (g *gram) place(p *points, rows []int32) {
	width := g.data.Width
	p.resize(len(rows), width)
	g.team.Each((len(rows)+jobRows-1)/jobRows, func(_, job int) {
		start, end := job*jobRows, min((job+1)*jobRows, len(rows))
		g.space.placeSome(&points{p.x[start*width : end*width], p.shifts[start:end]}, g.data.X, rows[start:end])
	})
}

// block sets dst to the kernel among the given rows.
func (g *gram) block(dst []float32, rows []int32) {
	n, width := len(rows), g.data.Width
	g.place(&g.square, rows)
	g.packed.Repack(g.square.x, g.square.shifts, width, n)
	g.team.Each((n+jobRows-1)/jobRows, func(_, job int) {
		start, end := job*jobRows, min((job+1)*jobRows, n)
		part := points{g.square.x[start*width : end*width], g.square.shifts[start:end]}
		part.kernelRows(dst[start*n:end*n], floatProduct(&g.packed))
	})
}

// subtract takes Σ weights[i]·K(rows[i], c) from sums[c], for each column c of
// the panels in turn.
func (g *gram) subtract(sums []float64, panels []*panel, rows []int32, weights []float32) {
	g.cache.trim()
	g.fetches, g.jobs = resized(g.fetches, len(panels)), g.jobs[:0]
	for i, p := range panels {
		g.prepare(&g.fetches[i], p, rows)
		for tile := range p.tiles {
			width := min(tileColumns, len(p.columns)-tile*tileColumns)
			g.jobs = append(g.jobs, tileJob{&g.fetches[i], tile, sums[:width]})
			sums = sums[width:]
		}
	}
	g.team.Each(len(g.jobs), func(worker, job int) { g.jobs[job].run(&g.scratch[worker], weights) })
}

func (g *gram) prepare(f *fetch, p *panel, rows []int32) {
	f.panel, f.lines, f.rows = p, resized(f.lines, len(rows)), f.rows[:0]
	f.missing = p.lookUp(g.cache, f.lines, f.missing[:0], rows)
	for _, i := range f.missing {
		f.rows = append(f.rows, rows[i])
	}
	g.place(&f.placed, f.rows)
}

func (j tileJob) run(s *tileScratch, weights []float32) {
	f, width := j.fetch, len(j.sums)
	s.lines = resized(s.lines, len(f.lines))
	for i, line := range f.lines {
		if s.lines[i] = nil; line != nil {
			s.lines[i] = line[j.tile*tileColumns:][:width]
		}
	}
	if len(f.missing) > 0 {
		s.products = resized(s.products, len(f.missing)*width)
		f.panel.tiles[j.tile].Dense(s.products, f.placed.x, kernel.Identity)
	}
	for k, i := range f.missing {
		products := s.products[k*width:][:width]
		if s.lines[i] == nil {
			s.lines[i] = products
		}
		kernel.Gaussian(s.lines[i], products, f.placed.shifts[k])
	}
	kernel.Combine(s.sums[:width], s.lines, weights)
	for c, v := range s.sums[:width] {
		j.sums[c] -= float64(v)
	}
}
