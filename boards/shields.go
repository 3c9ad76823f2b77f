package boards

import "fmt"

// A Shield is a set of ADS1299 chips that plugs into the 40-pin header.
type Shield struct {
	Name  string
	Chips []ShieldChip
}

// A ShieldChip is wired to the header's SPI device of the same index.
type ShieldChip struct {
	// Ready is the header pin of DRDY, and Select that of a chip select that
	// software drives, or 0.
	Ready, Select int
}

// Shields returns the known shields.
func Shields() []Shield {
	return []Shield{
		{Name: "pieeg", Chips: []ShieldChip{{Ready: 37}}},
		{Name: "pieeg-16", Chips: []ShieldChip{{Ready: 37}, {Ready: 33, Select: 35}}},
	}
}

// A Connection names the ports of one chip. Select may be empty.
type Connection struct{ SPI, Ready, Select string }

// On returns where the shield's chips are found on a board.
func (s Shield) On(b Board) ([]Connection, error) {
	var connections []Connection
	for i, chip := range s.Chips {
		if i >= len(b.SPI) || b.Header[chip.Ready] == "" || chip.Select != 0 && b.Header[chip.Select] == "" {
			return nil, fmt.Errorf("the pins of a %s are not known on %s", s.Name, b.Describe())
		}
		connections = append(connections, Connection{b.SPI[i], b.Header[chip.Ready], b.Header[chip.Select]})
	}
	return connections, nil
}
