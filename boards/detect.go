package boards

import (
	"io/fs"
	"slices"
	"strings"
)

// Detect reads the device tree under root, which is os.DirFS("/") outside
// tests. A computer that is not known has at most a Name, its model string.
func Detect(root fs.FS) (board Board, known bool) {
	compatible, model := property(root, "compatible"), property(root, "model")[0]
	all := All()
	// Vendor kernels reword the model, so the entries come first, most specific first.
	for _, entry := range compatible {
		if i := slices.IndexFunc(all, func(b Board) bool { return slices.Contains(b.Compatible, entry) }); i >= 0 {
			return all[i], true
		}
	}
	// The longest match wins: a "Raspberry Pi Zero 2" is no "Raspberry Pi Zero".
	// Elsewhere a longer name is another board, with other buses, as the "Orange
	// Pi Zero 3" is; only Raspberry Pis keep one header through a family.
	board, longest := Board{Name: model}, 0
	for _, b := range all {
		for _, prefix := range b.Models {
			rest, matches := strings.CutPrefix(model, prefix)
			sameHeader := b.GPIOChip != "" || rest == "" || rest == " Developer Kit"
			if matches && len(prefix) > longest && sameHeader {
				board, longest = b, len(prefix)
			}
		}
	}
	return board, longest > 0
}

// property returns a device-tree property's strings, or one empty string if it has none.
func property(root fs.FS, name string) []string {
	data, _ := fs.ReadFile(root, "proc/device-tree/"+name) // Most computers have no device tree.
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}
