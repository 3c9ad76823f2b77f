// Package config lets a TOML file give a command's flags. A key is a flag's
// long name, and the command line has the last word.
package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// owner is the command whose flags the file holds. Any other command that is
	// given the file takes the flags that it shares with that one.
	owner    = "run"
	maxBytes = 1 << 20
)

// A File is the flag that names the TOML file.
type File string

// BeforeResolve is called by kong, before it looks for values of the flags that
// the command line left out.
func (File) BeforeResolve(line *kong.Context, at *kong.Path) error {
	path := string(line.FlagValue(at.Flag).(File))
	settings, err := read(path)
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

func read(path string) (map[string]any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is over 1 MB, so it is no config file", path)
	}
	var settings map[string]any
	err = toml.Unmarshal(text, &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf(`%s, line %d: %w; settings look like source = "sim"`, path, line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

// match gives each setting to its flag, in the form that kong parses.
func match(settings map[string]any, flags map[string]*kong.Flag) (map[*kong.Flag]any, error) {
	values := map[*kong.Flag]any{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if _, isTable := settings[key].(map[string]any); isTable {
			return nil, fmt.Errorf("unknown key %q: the file has no tables, only the flags' names", key)
		}
		flag := flags[strings.ReplaceAll(key, "_", "-")]
		if flag == nil {
			return nil, fmt.Errorf("unknown key %q: the keys are the flags' names", key)
		}
		if values[flag] != nil {
			return nil, fmt.Errorf("%s is set twice", flag.Name)
		}
		values[flag] = asTyped(settings[key], flag)
		trial := kong.Scan().PushTyped(values[flag], kong.FlagValueToken)
		scratch := reflect.New(flag.Target.Type()).Elem()
		if scratch.Kind() == reflect.Pointer {
			scratch.Set(reflect.New(scratch.Type().Elem()))
		}
		if err := flag.Mapper.Decode(&kong.DecodeContext{Value: flag.Value, Scan: trial}, scratch); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return values, nil
}

// asTyped spells a value as the command line would, so that both mean the same.
// Left to kong, duration = 60 would be 60 nanoseconds.
func asTyped(value any, flag *kong.Flag) string {
	list, isList := value.([]any)
	if !isList {
		return fmt.Sprint(value)
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = fmt.Sprint(item)
	}
	if !flag.IsSlice() {
		return strings.Join(items, ",")
	}
	return kong.JoinEscaped(items, flag.Tag.Sep)
}
