package files

import (
	"fmt"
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

func (n *notes) flush(tell func(string)) {
	if tell == nil {
		return
	}
	for _, kind := range n.kinds {
		if more := n.counts[kind] - 1; more > 0 {
			tell(fmt.Sprintf("%s (and %d more like it)", n.first[kind], more))
		} else {
			tell(n.first[kind])
		}
	}
}
