package main

import (
	"slices"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	JSON bool `help:"Print results as JSON."`

	Complete completeCmd `cmd:"" hidden:"" passthrough:""`
}

var commands []kong.Option

func register(name, help string, command any) bool {
	commands = append(commands, kong.DynamicCommand(name, help, "", command))
	return true
}

func newParser(line *commandLine, options ...kong.Option) *kong.Kong {
	return kong.Must(line, append(slices.Concat(commands, options),
		kong.Name("spindle"),
		kong.Description("Record EEG, train a classifier, run it live, and know when to stop trusting it."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
	)...)
}
