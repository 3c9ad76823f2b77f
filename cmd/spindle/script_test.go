package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"spindle": main})
}

// TestScripts runs the end-to-end tests. A script that needs real data begins
// with "[!data] skip" and finds it under $SPINDLE_DATA.
func TestScripts(t *testing.T) {
	data := os.Getenv("SPINDLE_DATA")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SPINDLE_DATA", data)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, errors.New("unknown condition " + name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  scriptStatus,
			"between": scriptBetween,
		},
	})
}

// scriptStatus is "status CODE PROGRAM ARG…": the program must exit with CODE.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// scriptBetween is "between a.0.b LOW HIGH": that number in the first JSON
// value of the last standard output must lie within the bounds.
func scriptBetween(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.NewDecoder(strings.NewReader(ts.ReadFile("stdout"))).Decode(&value))
	for key := range strings.SplitSeq(args[0], ".") {
		if index, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[index]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	low, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	high, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if number, ok := value.(float64); !ok || number < low || number > high {
		ts.Fatalf("%s is %v, want %v to %v", args[0], value, low, high)
	}
}
