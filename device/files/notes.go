package files

import (
	"fmt"
	"slices"
	"strings"
)

// notes gathers remarks, and says each only once however many files cause it.
type notes struct {
	kinds  []string
	first  map[string]string
	counts map[string]int
}

// add records a note about the file at path.
func (n *notes) add(path, note string) {
	if n.first == nil {
		n.first, n.counts = map[string]string{}, map[string]int{}
	}
	kind := strings.ReplaceAll(note, path, "")
	if n.counts[kind]++; n.counts[kind] == 1 {
		n.kinds, n.first[kind] = append(n.kinds, kind), note
	}
}

// warn tells every note.
func (n *notes) warn(tell func(string)) {
	for i := 0; tell != nil && i < len(n.kinds); i++ {
		note := n.first[n.kinds[i]]
		if more := n.counts[n.kinds[i]] - 1; more > 0 {
			note += fmt.Sprintf(" (and %d more like it)", more)
		}
		tell(note)
	}
}

// summarise tells the commonest few, in their order, each with its number of
// files unless that is all of them.
func (n *notes) summarise(tell func(string), files int) {
	const shown = 10
	ranked := slices.SortedStableFunc(slices.Values(n.kinds), func(a, b string) int { return n.counts[b] - n.counts[a] })
	for _, kind := range n.kinds {
		switch count := n.counts[kind]; {
		case tell == nil || !slices.Contains(ranked[:min(len(ranked), shown)], kind):
		case count < files:
			tell(fmt.Sprintf("%s (in %d of %d files)", n.first[kind], count, files))
		default:
			tell(n.first[kind])
		}
	}
	if tell != nil && len(ranked) > shown {
		tell(fmt.Sprintf("%d more things, of fewer files", len(ranked)-shown))
	}
}
