package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/spindle-eeg/spindle/core/testenv"
)

const treeRoot = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineCode  = regexp.MustCompile("`([^`]+)`")
	invocation  = regexp.MustCompile(`(?:^|[ /])spindle(?:-linux-\w+)? ([a-z]+)\b([^\n|#]*)`)
	longFlag    = regexp.MustCompile(` --([a-z0-9-]+)`)
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	top, _ := filepath.Glob(treeRoot + "/*.md")
	manual, _ := filepath.Glob(treeRoot + "/docs/*.md")
	if len(manual) == 0 {
		t.Fatal("no pages found")
	}
	for _, path := range append(top, manual...) {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, testenv.ReadText(t, path)) })
	}
}

func blocks(text, language string) (found []string) {
	for _, match := range fencedBlock.FindAllStringSubmatch(text, -1) {
		if match[1] == language {
			found = append(found, match[2])
		}
	}
	return found
}

// A page's sh blocks run in order, in an empty folder where data/ holds the public data sets.
func TestDocsCommandsRun(t *testing.T) {
	if testing.Short() {
		return
	}
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		script, dir := strings.Join(blocks(text, "sh"), ""), t.TempDir()
		if strings.Contains(script, "data/") {
			if err := os.Symlink(testenv.Data(t), filepath.Join(dir, "data")); err != nil {
				t.Fatal(err)
			}
		}
		if strings.Contains(script, "svm-predict") {
			testenv.Program(t, "svm-predict")
		}
		shell := exec.CommandContext(t.Context(), "sh", "-exc", script)
		shell.Dir = dir
		if output, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%v:\n%s", err, output[max(0, len(output)-2000):])
		}
	})
}

// Commands in prose, and in the console blocks that need hardware, root or minutes, cannot be run here.
func TestDocsNameRealCommandsAndFlags(t *testing.T) {
	root := newParser(new(commandLine)).Model.Node
	eachPage(t, func(t *testing.T, _, text string) {
		var lines []string
		for _, code := range inlineCode.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
			lines = append(lines, strings.ReplaceAll(code[1], "\n", " "))
		}
		for line := range strings.Lines(strings.ReplaceAll(strings.Join(blocks(text, "console"), ""), "\\\n", "")) {
			if strings.HasPrefix(line, "$ ") {
				lines = append(lines, strings.Replace(line, "-u spindle ", "", 1))
			}
		}
		for _, line := range lines {
			for _, call := range invocation.FindAllStringSubmatch(line, -1) {
				at := slices.IndexFunc(root.Children, func(c *kong.Node) bool { return c.Name == call[1] })
				if at < 0 {
					t.Errorf("no command %s: %s", call[1], line)
					continue
				}
				known := completions(root, []string{call[1]}, "--")
				for _, flag := range longFlag.FindAllStringSubmatch(call[2], -1) {
					if !slices.Contains(known, "--"+flag[1]) {
						t.Errorf("no flag --%s: %s", flag[1], line)
					}
				}
			}
		}
	})
}

func TestDocsConfigFilesParse(t *testing.T) {
	parse := func(t *testing.T, config string) {
		path := filepath.Join(t.TempDir(), "spindle.toml")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := newParser(new(commandLine)).Parse([]string{"run", "--config", path}); err != nil {
			t.Error(err)
		}
	}
	eachPage(t, func(t *testing.T, _, text string) {
		for _, config := range blocks(text, "toml") {
			parse(t, config)
		}
	})
	// In the package's file a setting is behind one hash, and a remark behind two.
	parse(t, strings.ReplaceAll(testenv.ReadText(t, treeRoot+"/boards/packaging/spindle.toml"), "\n# ", "\n"))
}

func TestDocsLinksLead(t *testing.T) {
	punctuation := regexp.MustCompile(`[^\pL\pN -]`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range localLink.FindAllStringSubmatch(text, -1) {
			target := text
			if link[1] != "" {
				target = testenv.ReadText(t, filepath.Join(filepath.Dir(path), link[1]))
			}
			named := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == link[2]
			}
			if link[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(target, -1), named) {
				t.Errorf("no heading for %s#%s", link[1], link[2])
			}
		}
	})
}
