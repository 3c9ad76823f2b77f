package svm

import "github.com/spindle-eeg/spindle/core/kernel"

const (
	// panelColumns is small enough for a slab to hold several rows.
	panelColumns = 16 * tileColumns
	// tileColumns is how many columns one worker takes at a time.
	tileColumns = 512
	noSlot      = -1
)

// A panel is some columns of the kernel matrix, with the rows of it that are
// cached. A class's columns are panels of their own, so every pair that the class
// is in finds the rows that earlier pairs computed.
type panel struct {
	// columns lists the rows of the data that are its columns.
	columns []int32
	// tiles holds their points, tileColumns at a time.
	tiles []*kernel.Packed

	slabs []*slab
	// slotOf says where each row of the data is cached, and rowIn the reverse.
	slotOf, rowIn []int32
	// lastUse holds for each slot the batch that last read it.
	lastUse []int
	batch   int
	// filled counts the slots in use, and hand is the next to be considered for
	// replacement.
	filled, hand int
}

func (p *panel) slotsPerSlab() int { return slabFloats / len(p.columns) }

func (p *panel) slot(s int32) []float32 {
	per := p.slotsPerSlab()
	return p.slabs[int(s)/per][int(s)%per*len(p.columns):][:len(p.columns)]
}

// lookUp sets lines[i] to the cache line of rows[i], and appends to missing each
// i whose line has yet to be computed. Such a line is nil if there is no room.
func (p *panel) lookUp(c *cache, lines [][]float32, missing []int, rows []int32) []int {
	p.batch++
	for i, row := range rows {
		if s := p.slotOf[row]; s != noSlot {
			lines[i], p.lastUse[s] = p.slot(s), p.batch
		} else {
			lines[i], missing = nil, append(missing, i)
		}
	}
	for _, i := range missing {
		s := p.freeSlot(c)
		if s == noSlot {
			break
		}
		p.slotOf[rows[i]], p.rowIn[s], p.lastUse[s] = s, rows[i], p.batch
		lines[i] = p.slot(s)
	}
	return missing
}

// freeSlot finds a slot that this batch is not using: a new one if the budget
// allows, or else the least recently used of the next few.
func (p *panel) freeSlot(c *cache) int32 {
	if p.filled == len(p.rowIn) {
		p.addSlab(c.borrow())
	}
	if p.filled < len(p.rowIn) {
		p.filled++
		return int32(p.filled - 1)
	}
	const sample = 8
	oldest, age := noSlot, 0
	for range min(sample, p.filled) {
		p.hand = (p.hand + 1) % p.filled
		if a := p.batch - p.lastUse[p.hand]; a > age {
			oldest, age = p.hand, a
		}
	}
	if oldest != noSlot {
		p.slotOf[p.rowIn[oldest]] = noSlot
	}
	return int32(oldest)
}

func (p *panel) addSlab(s *slab) {
	if s == nil {
		return
	}
	p.slabs = append(p.slabs, s)
	p.rowIn = append(p.rowIn, make([]int32, p.slotsPerSlab())...)
	p.lastUse = append(p.lastUse, make([]int, p.slotsPerSlab())...)
}

// dropSlab forgets the rows in the last slab, and returns it.
func (p *panel) dropSlab() *slab {
	last := len(p.slabs) - 1
	kept := last * p.slotsPerSlab()
	for _, row := range p.rowIn[kept:max(p.filled, kept)] {
		p.slotOf[row] = noSlot
	}
	s := p.slabs[last]
	p.slabs[last] = nil
	p.slabs, p.rowIn, p.lastUse, p.filled = p.slabs[:last], p.rowIn[:kept], p.lastUse[:kept], min(p.filled, kept)
	return s
}
