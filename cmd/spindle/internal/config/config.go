// Package config lets a TOML file give a command's flags. A key is a flag's
// long name, and the command line has the last word.
package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/boards/config"
)

// owner is the command whose flags the file holds. Any other command that is
// given the file takes the flags that it shares with that one.
const owner = "run"

// A File is the flag that names the TOML file.
type File string

// BeforeResolve is called by kong, before it looks for values of the flags that
// the command line left out.
func (File) BeforeResolve(line *kong.Context, at *kong.Path) error {
	path := string(line.FlagValue(at.Flag).(File))
	settings, err := config.Read(path)
	if err != nil {
		return err
	}
	keys := byName(line.Flags())
	for _, command := range line.Model.Children {
		if command.Name == owner {
			keys = byName(slices.Concat(line.Model.Flags, command.Flags))
		}
	}
	values, err := match(settings, keys)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	line.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		// Two commands may use one name for different things, as they do --model.
		if key := keys[flag.Name]; key != nil && key.Help == flag.Help {
			return values[key], nil
		}
		return nil, nil
	}))
	return nil
}

func byName(flags []*kong.Flag) map[string]*kong.Flag {
	named := map[string]*kong.Flag{}
	for _, flag := range flags {
		if flag.Name != "help" && flag.Target.Type() != reflect.TypeFor[File]() {
			named[flag.Name] = flag
		}
	}
	return named
}

// match gives each setting to its flag, in the form that kong parses.
func match(settings []config.Setting, flags map[string]*kong.Flag) (map[*kong.Flag]any, error) {
	values := map[*kong.Flag]any{}
	for _, setting := range settings {
		flag := flags[setting.Key]
		if flag == nil {
			return nil, fmt.Errorf("%w %q: the keys are the flags' names", config.ErrUnknownKey, setting.Written)
		}
		values[flag] = asTyped(setting, flag)
		trial := kong.Scan().PushTyped(values[flag], kong.FlagValueToken)
		scratch := reflect.New(flag.Target.Type()).Elem()
		if scratch.Kind() == reflect.Pointer {
			scratch.Set(reflect.New(scratch.Type().Elem()))
		}
		if err := flag.Mapper.Decode(&kong.DecodeContext{Value: flag.Value, Scan: trial}, scratch); err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Written, err)
		}
	}
	return values, nil
}

// asTyped spells a value as the command line would, so that both mean the same.
// Left to kong, duration = 60 would be 60 nanoseconds.
func asTyped(setting config.Setting, flag *kong.Flag) string {
	if setting.IsList && flag.IsSlice() {
		return kong.JoinEscaped(setting.Values, flag.Tag.Sep)
	}
	return strings.Join(setting.Values, ",")
}
