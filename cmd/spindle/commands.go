package main

import "github.com/alecthomas/kong"

type commandLine struct {
	JSON bool `help:"Print results as JSON."`

	Complete completeCmd `cmd:"" hidden:"" passthrough:""`
}

var commands []kong.Option

func register(name, help string, command any) bool {
	commands = append(commands, kong.DynamicCommand(name, help, "", command))
	return true
}
