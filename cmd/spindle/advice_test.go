package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/core/option"
)

// The library names its own options, and each that it names must become a flag that exists.
func TestTheLibrarysAdviceBecomesRealFlags(t *testing.T) {
	flags := map[string]bool{}
	_ = kong.Visit(newParser(new(commandLine)).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			flags[flag.Name] = true
		}
		return next(nil)
	})
	namesFlag := regexp.MustCompile(`(^|[ ("])--[a-z]`)
	check := func(path string, node ast.Node) bool {
		if text, ok := node.(*ast.BasicLit); ok && text.Kind == token.STRING {
			if namesFlag.MatchString(text.Value) {
				t.Errorf("%s names a flag: %s", path, text.Value)
			}
			option.Rename(text.Value, func(words string) string {
				if !flags[words] {
					t.Errorf("%s: there is no flag --%s for %s", path, words, text.Value)
				}
				return ""
			})
		}
		return true
	}
	for _, folder := range []string{"core", "device"} {
		err := filepath.WalkDir(filepath.Join(treeRoot, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, func(node ast.Node) bool { return check(path, node) })
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
