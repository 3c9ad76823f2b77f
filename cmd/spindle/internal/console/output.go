package console

import (
	"fmt"
	"io"
	"os"

	"github.com/spindle-eeg/spindle/core/atomicfile"
)

// A Product is a kind of file that a command can make again, such as a model, and
// may therefore replace. The zero Product replaces nothing: it is that of
// recordings and tables, which may be the only copy.
type Product struct {
	// Name completes "it is not": "a model".
	Name string
	// Is tells one by its first bytes.
	Is func(head []byte) bool
}

// CheckOutput is the one rule for every file that a command writes, and is called
// before the work. The path must be writable and none of the inputs. Without
// --force, all that it may hold already is an earlier product of the same kind.
func (c *Console) CheckOutput(path string, product Product, inputs ...string) error {
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, input := range inputs {
		if stat, err := os.Stat(input); err == nil && os.SameFile(stat, old) {
			return fmt.Errorf("%s is among the inputs, so it will not be written over", path)
		}
	}
	if c.Force || old.Size() == 0 {
		return nil
	}
	if product.Is == nil {
		return fmt.Errorf("%s exists, so it will not be written over without --force", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	if err == nil && !product.Is(head) {
		err = fmt.Errorf("%s exists and is not %s, so it will not be written over without --force", path, product.Name)
	}
	return err
}
