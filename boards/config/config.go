// Package config reads the TOML file that sets up a board. It has no tables, and
// a key's words may be joined by hyphens or by underscores.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBytes = 1 << 20

// ErrUnknownKey is matched by the error for a key that has no meaning.
var ErrUnknownKey = errors.New("unknown key")

// A Setting is a key and its value, spelt as on a command line.
type Setting struct {
	// Key has hyphens, and Written is the key as the file has it.
	Key, Written string
	// Values holds one value, or the items of a list.
	Values []string
	IsList bool
}

// Read returns a file's settings in the order of their keys.
func Read(path string) ([]Setting, error) {
	values, err := parse(path)
	if err != nil {
		return nil, err
	}
	var settings []Setting
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s := Setting{Key: strings.ReplaceAll(key, "_", "-"), Written: key}
		if slices.ContainsFunc(settings, func(other Setting) bool { return other.Key == s.Key }) {
			return nil, fmt.Errorf("%s: %s is set twice", path, s.Key)
		}
		switch value := values[key].(type) {
		case map[string]any:
			return nil, fmt.Errorf("%s: %w %q: the file has no tables, only the flags' names", path, ErrUnknownKey, key)
		case []any:
			s.IsList = true
			for _, item := range value {
				s.Values = append(s.Values, fmt.Sprint(item))
			}
		default:
			s.Values = []string{fmt.Sprint(value)}
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func parse(path string) (values map[string]any, _ error) {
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
	err = toml.Unmarshal(text, &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf(`%s, line %d: %w; settings look like source = "sim"`, path, line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}

// A List is a field whose items may hold commas. For a []string, "a,b" is two items.
type List []string

// Load sets the fields of structs, given by pointer, from the keys that their
// toml tags name. The other fields keep their values. An unknown key is an
// error, but the known ones are set all the same.
func Load(path string, structs ...any) error {
	settings, err := Read(path)
	if err != nil {
		return err
	}
	var unknown error
	fields := map[string]reflect.Value{}
	for _, target := range structs {
		for field, value := range reflect.ValueOf(target).Elem().Fields() {
			if key := field.Tag.Get("toml"); key != "" {
				fields[key] = value
			}
		}
	}
	for _, s := range settings {
		field, known := fields[s.Key]
		if !known {
			unknown = cmp.Or(unknown, fmt.Errorf("%s: %w %q", path, ErrUnknownKey, s.Written))
			continue
		}
		if text := strings.Join(s.Values, ","); s.IsList && field.Kind() == reflect.Slice || field.Type() == reflect.TypeFor[List]() {
			field.Set(reflect.ValueOf(s.Values))
		} else if err := set(field, text); err != nil {
			return fmt.Errorf("%s: %s: %w", path, s.Written, err)
		}
	}
	return unknown
}

func set(field reflect.Value, text string) (err error) {
	var value any
	switch kind := field.Kind(); {
	case kind == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return set(field.Elem(), text)
	case field.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
	case kind == reflect.Slice:
		value = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	case kind == reflect.Bool:
		value, err = strconv.ParseBool(text)
	case field.CanInt():
		value, err = strconv.ParseInt(text, 0, field.Type().Bits())
	case field.CanUint():
		value, err = strconv.ParseUint(text, 0, field.Type().Bits())
	case field.CanFloat():
		value, err = strconv.ParseFloat(text, field.Type().Bits())
	default:
		value = text
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		return fmt.Errorf("%q is not a valid %s: %w", text, field.Kind(), number.Err)
	} else if err == nil {
		field.Set(reflect.ValueOf(value).Convert(field.Type()))
	}
	return err
}
