package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/testenv"
)

// TestExportsAgreeOnRealSignals gives what features writes to the real programs.
func TestExportsAgreeOnRealSignals(t *testing.T) {
	recordings := testenv.Data(t, "eegmmidb")
	python := testenv.Python(t, "onnxruntime")
	testenv.Program(t, "svm-predict")
	data := []string{"open=" + recordings + "/S00?/*R01.edf", "closed=" + recordings + "/S00?/*R02.edf"}
	for _, features := range []string{"eeg", "covariance", "raw"} {
		t.Run(features, func(t *testing.T) {
			stem := filepath.Join(t.TempDir(), "eyes")
			spindle := func(args string, more ...string) []byte {
				var stdout, stderr bytes.Buffer
				if run(t.Context(), append(strings.Fields(strings.ReplaceAll(args, "%", stem)), more...), nil, &stdout, &stderr) != exitDone {
					t.Fatalf("spindle %s: %s", args, &stderr)
				}
				return stdout.Bytes()
			}
			spindle("train --model svm-rbf --c 3 --folds 0 --channels O1,O2,Cz -o %.safetensors --features "+features, data...)
			spindle("export %.safetensors -o %.onnx")
			spindle("export %.safetensors -o %.model")
			spindle("features %.safetensors -o %.npy", data...)
			spindle("features %.safetensors -o %.libsvm", data...)
			if err := os.WriteFile(stem+".jsonl", spindle("predict %.safetensors --json", data...), 0o600); err != nil {
				t.Fatal(err)
			}
			t.Logf("%s", testenv.Run(t, python, "testdata/agree.py", stem))
		})
	}
}
