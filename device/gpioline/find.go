package gpioline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/warthog618/go-gpiocdev"
)

// A controller is an open GPIO chip.
type controller interface {
	io.Closer
	Lines() int
	FindLine(name string) (offset int, err error)
}

type opener func(chip string) (_ controller, label string, _ error)

func openChip(chip string) (controller, string, error) {
	c, err := gpiocdev.NewChip(chip)
	if err != nil {
		return nil, "", err
	}
	return c, c.Label, nil
}

// find returns the chip and the offset of a named line. It passes over chips that
// will not open, such as the link that Raspberry Pi OS keeps at gpiochip4.
func find(name string, chips []string, open opener) (chip string, offset int, err error) {
	wanted, number, numbered := strings.Cut(name, ":")
	// The empty name would match the first line that has none, whatever is wired to it.
	if offset, err = strconv.Atoi(number); wanted == "" || numbered && (err != nil || offset < 0) {
		return "", 0, fmt.Errorf("GPIO line %q is neither a name nor CHIP:OFFSET", name)
	}
	failure := fs.ErrNotExist
	for _, chip := range chips {
		c, label, err := open(chip)
		if err != nil {
			if errors.Is(err, fs.ErrPermission) {
				failure = err
			}
			continue
		}
		found := numbered && (wanted == label || wanted == chip) && offset < c.Lines()
		if !numbered {
			offset, err = c.FindLine(name)
			found = err == nil
		}
		if err := c.Close(); found {
			return chip, offset, err
		}
	}
	return "", 0, fmt.Errorf("GPIO line %s: %w", name, failure)
}
