package svm

import (
	"slices"
	"sync"
	"sync/atomic"
)

// SharedCacheBytes is the kernel cache that all the fits of a process divide
// among them, unless given one of their own. It leaves a 512 MB board room for
// the data.
const SharedCacheBytes = 160 << 20

const (
	slabFloats = 1 << 16
	slabBytes  = 4 * slabFloats
)

// A slab is the unit of cache memory. Slabs are recycled, so that a search of
// many fits neither clears them again nor leaves them to the collector.
type slab [slabFloats]float32

var slabs = sync.Pool{New: func() any { return new(slab) }}

// A budget is a number of slabs for one or more fits.
type budget struct {
	slabs      int
	lent, fits atomic.Int32
}

var sharedBudget = budget{slabs: SharedCacheBytes / slabBytes}

// A cache holds one fit's share of a budget, and hands it out among panels.
type cache struct {
	budget *budget
	held   int
	// panels lists those that may hold slabs, least recently used first.
	panels []*panel
	// busy is how many at the end of panels belong to the problem in hand.
	busy int
}

func newCache(bytes int) *cache {
	c := &cache{budget: &sharedBudget}
	if bytes > 0 {
		c.budget = &budget{slabs: bytes / slabBytes}
	}
	c.budget.fits.Add(1)
	return c
}

func (c *cache) close() {
	c.forget(slices.Clone(c.panels))
	c.budget.fits.Add(-1)
}

// share is the most slabs that this fit may hold now.
func (c *cache) share() int { return c.budget.slabs / int(c.budget.fits.Load()) }

// focus names the panels that are about to be used. Others lose their slabs to
// them as needed.
func (c *cache) focus(panels []*panel) {
	c.panels = append(c.without(panels), panels...)
	c.busy = len(panels)
}

// forget takes back all that the panels hold.
func (c *cache) forget(panels []*panel) {
	for _, p := range panels {
		for len(p.slabs) > 0 {
			c.release(p)
		}
	}
	c.panels, c.busy = c.without(panels), 0
}

func (c *cache) without(panels []*panel) []*panel {
	return slices.DeleteFunc(c.panels, func(p *panel) bool { return slices.Contains(panels, p) })
}

// trim gives up what a fit that has started since is owed.
func (c *cache) trim() {
	for c.held > c.share() {
		victim := c.idle()
		if victim == nil {
			victim = slices.MaxFunc(c.panels, func(a, b *panel) int { return len(a.rowIn) - len(b.rowIn) })
		}
		c.release(victim)
	}
}

// idle returns the panel that can best spare a slab, or nil.
func (c *cache) idle() *panel {
	for _, p := range c.panels[:len(c.panels)-c.busy] {
		if len(p.slabs) > 0 {
			return p
		}
	}
	return nil
}

// borrow returns a slab, or nil if the budget has none.
func (c *cache) borrow() *slab {
	if c.held < c.share() {
		if int(c.budget.lent.Add(1)) <= c.budget.slabs {
			c.held++
			return slabs.Get().(*slab)
		}
		c.budget.lent.Add(-1)
	}
	if victim := c.idle(); victim != nil {
		return victim.dropSlab()
	}
	return nil
}

func (c *cache) release(p *panel) {
	slabs.Put(p.dropSlab())
	c.held--
	c.budget.lent.Add(-1)
}
