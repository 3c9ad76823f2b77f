package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
)

// completeCmd serves the shells' completion scripts. It prints what the last
// word could become, or nothing where the shell should offer files.
type completeCmd struct {
	Words []string `arg:"" optional:"" sep:"none"`
}

func (c *completeCmd) Run(parser *kong.Context, out *console.Console) error {
	if len(c.Words) == 0 {
		return nil
	}
	typed, last := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	for _, candidate := range completions(parser.Model.Node, typed, last) {
		if candidate != "" && strings.HasPrefix(candidate, last) {
			if _, err := fmt.Fprintln(out.Out, candidate); err != nil {
				return err
			}
		}
	}
	return nil
}

func completions(root *kong.Node, typed []string, last string) (candidates []string) {
	command := root
	for _, child := range root.Children {
		if command == root && slices.Contains(typed, child.Name) {
			command = child
		}
	}
	flags := slices.Concat(command.AllFlags(true)...)
	if strings.HasPrefix(last, "-") {
		for _, flag := range flags {
			candidates = append(candidates, "--"+flag.Name)
		}
		return candidates
	}
	for _, flag := range flags {
		if len(typed) > 0 && typed[len(typed)-1] == "--"+flag.Name && !flag.IsBool() {
			return flag.EnumSlice()
		}
	}
	for _, child := range command.Children {
		if !child.Hidden {
			candidates = append(candidates, child.Name)
		}
	}
	if len(command.Positional) > 0 && typed[len(typed)-1] == command.Name {
		return command.Positional[0].EnumSlice()
	}
	return candidates
}
