package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// timeCommand times the spindle command, from start to exit.
func (b *bench) timeCommand(args ...string) (string, error) {
	seconds, err := timeRuns(3, func() error {
		_, err := output(b.ctx, b.spindle, args...)
		return err
	})
	return duration(seconds), err
}

// peakResident runs the command and returns the most bytes that it held. It asks
// /proc, since the figure that comes with the exit status counts this process too.
func (b *bench) peakResident(args ...string) (peak int, err error) {
	cmd := exec.CommandContext(b.ctx, b.spindle, args...)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			return peak, err
		case <-time.After(5 * time.Millisecond):
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // It may just have ended.
		var kib int
		_, figure, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(figure, &kib); err == nil {
			peak = kib << 10
		}
	}
}

// A latency is what spindle bench prints.
type latency struct {
	Kernel   string  `json:"kernel"`
	Single   float64 `json:"single_ns"`
	Batch    float64 `json:"batch_ns"`
	Decision float64 `json:"decision_ns"`
}

func (b *bench) latency(model, kernel string) (l latency, err error) {
	out, err := output(b.ctx, "env", "SPINDLE_KERNEL="+kernel, b.spindle, "bench", "--json", model)
	if err != nil {
		return l, err
	}
	return l, json.Unmarshal(out, &l)
}

// forms times models before and after quantizing, on the vector kernels and the scalar ones.
func (b *bench) forms() error {
	for _, m := range []struct {
		name  string
		width int
		flags []string
	}{
		{"MLP 103-64-3", 103, []string{"--model", "mlp", "--hidden", "64", "--epochs", "1"}},
		{"MLP 178-82-3", 178, []string{"--model", "mlp", "--hidden", "82", "--epochs", "1"}},
		{"MLP 784-256-128-3", 784, []string{"--model", "mlp", "--hidden", "256,128", "--epochs", "1"}},
		{"Linear SVM 103-3", 103, []string{"--model", "svm-linear", "--c", "1"}},
	} {
		rows, err := b.saveLIBSVM("rows", clouds(1000, m.width))
		if err != nil {
			return err
		}
		float, small := b.path("float.safetensors"), b.path("int8.safetensors")
		if _, err := output(b.ctx, b.spindle, append([]string{"train", rows, "-o", float, "--folds", "0"}, m.flags...)...); err != nil {
			return err
		}
		if _, err := output(b.ctx, b.spindle, "quantize", float, rows, "-o", small); err != nil {
			return err
		}
		for _, kernel := range []string{"", "scalar"} {
			before, err := b.latency(float, kernel)
			if err != nil {
				return err
			}
			after, err := b.latency(small, kernel)
			if err != nil {
				return err
			}
			b.report.add(forms, m.name+", "+before.Kernel,
				duration(before.Single/1e9), duration(after.Single/1e9), duration(before.Batch/1e9), duration(after.Batch/1e9))
		}
	}
	return nil
}

// A series is inputs of four sizes, with the flags to train on them.
type series struct {
	name, model string
	inputs      [][]string
	flags       []string
	// recordings, if set, are classified in place of the inputs.
	recordings []string
}

func (b *bench) commandLine() error {
	open, err := b.glob(eyesOpen)
	if err != nil {
		return err
	}
	closed, err := b.glob(eyesClosed)
	if err != nil {
		return err
	}
	rbf := []string{"--model", "svm-rbf", "--c", "1", "--gamma", "0.001"}
	wide := series{name: "3,000 rows of 7, 33, 246, 1000 features", model: "an RBF SVM", flags: rbf}
	long := series{name: "2,000, 5,000, 20,000, 50,000 rows of 33", model: "an MLP for 10 epochs", flags: []string{"--model", "mlp", "--hidden", "33", "--epochs", "10"}}
	signal := series{name: "2 minutes of 1, 7, 33, 64 channels", model: "an RBF SVM", flags: rbf, recordings: slices.Concat(open, closed)}
	for i, width := range oddWidths {
		path, err := b.saveLIBSVM(fmt.Sprint("wide", i), clouds(3000, width))
		if err != nil {
			return err
		}
		wide.inputs = append(wide.inputs, []string{path})
		if path, err = b.saveLIBSVM(fmt.Sprint("long", i), clouds([]int{2000, 5000, 20_000, 50_000}[i], 33)); err != nil {
			return err
		}
		long.inputs = append(long.inputs, []string{path})
		channels := []string{"1", "1-7", "1-33", "1-64"}[i]
		signal.inputs = append(signal.inputs, []string{"open=" + open[0], "closed=" + closed[0], "--channels", channels, "--features", "eeg"})
	}
	for _, s := range []series{wide, long, signal} {
		if err := b.trainAndPredict(s); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) trainAndPredict(s series) error {
	training, predicting := []string{"`train` " + s.model + " on " + s.name}, []string{"`predict` those rows"}
	deciding, path := []string{"`bench`: samples to decision, a window"}, b.path("model.safetensors")
	for _, input := range s.inputs {
		took, err := b.timeCommand(slices.Concat([]string{"train", "-o", path, "--folds", "0"}, s.flags, input)...)
		if err != nil {
			return err
		}
		training = append(training, took)
		if s.recordings != nil {
			l, err := b.latency(path, "")
			if err != nil {
				return err
			}
			deciding = append(deciding, duration(l.Decision/1e9))
			input, predicting[0] = s.recordings, fmt.Sprintf("`predict` %d minutes of those channels", len(s.recordings))
		}
		if took, err = b.timeCommand(append([]string{"predict", "--json", path}, input...)...); err != nil {
			return err
		}
		predicting = append(predicting, took)
	}
	b.report.add(commands, training...)
	b.report.add(commands, predicting...)
	if s.recordings != nil {
		b.report.add(commands, deciding...)
	}
	return nil
}
