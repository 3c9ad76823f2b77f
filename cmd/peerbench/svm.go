package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/svm"
)

const rbfC = 10

func (b *bench) rbf() error {
	p, err := b.seizure()
	if err != nil {
		return err
	}
	var machine *svm.RBF
	seconds, err := timeRuns(3, func() (err error) {
		machine, _, err = svm.TrainRBF(b.ctx, p.train, svm.Options{C: rbfC})
		return err
	})
	if err != nil {
		return err
	}
	peers, err := b.rbfPeers(p)
	if err != nil {
		return err
	}
	r := machine.NewRunner()
	one := timeAndScore(r, p, 1)
	return errors.Join(
		b.report.compare(contest{"Train RBF SVM, C 10, γ 1/178", "accuracy", 0.2}, result{Seconds: seconds, Score: one.Score}, peers["train"]),
		b.report.compare(contest{fmt.Sprintf("That model (%d vectors), one window", machine.SupportVectors()), "accuracy", 0.2}, one, peers["one"]),
		b.report.compare(contest{"The same, in batches", "accuracy", 0.2}, timeAndScore(r, p, batchRows), peers["batch"]))
}

func (b *bench) rbfPeers(p problem) (map[string][]result, error) {
	if err := b.shareProblem(p); err != nil {
		return nil, err
	}
	const megabytes = svm.SharedCacheBytes >> 20
	args := settings{"c": rbfC, "cache": megabytes}
	peers, err := b.python(oneDAL, "machines.onedal", args)
	if err != nil {
		return nil, err
	}
	more, err := b.python(mainPeers, "machines.scikit_learn", args)
	if err != nil {
		return nil, err
	}
	for work, results := range more {
		peers[work] = append(peers[work], results...)
	}
	libsvm, err := b.libsvm(p, "-c", fmt.Sprint(rbfC), "-m", fmt.Sprint(megabytes))
	peers["train"] = append(peers["train"], libsvm)
	return peers, err
}

// timeTrainer times one of the LIBSVM family's trainers, less the time that it
// takes to read and write when its tolerance is too loose to do any work.
func (b *bench) timeTrainer(program, rows string, runs int, flags ...string) (float64, error) {
	train := func(extra ...string) func() error {
		return func() error {
			_, err := output(b.ctx, program, slices.Concat([]string{"-q"}, flags, extra, []string{rows, b.path("model")})...)
			return err
		}
	}
	idle, err := timeRuns(runs, train("-e", "1e9"))
	if err != nil {
		return 0, err
	}
	busy, err := timeRuns(runs, train())
	return busy - idle, err
}

func (b *bench) libsvm(p problem, flags ...string) (result, error) {
	r := result{Name: "LIBSVM"}
	trainer, err := b.peers.debian(b.ctx, "svm-train", "libsvm-tools", "libsvm3")
	if err != nil {
		return r, err
	}
	train, trainErr := b.saveLIBSVM("train", p.train)
	test, testErr := b.saveLIBSVM("test", p.test)
	if err := errors.Join(trainErr, testErr); err != nil {
		return r, err
	}
	if r.Seconds, err = b.timeTrainer(trainer, train, 1, flags...); err != nil {
		return r, err
	}
	out, err := output(b.ctx, strings.TrimSuffix(trainer, "train")+"predict", test, b.path("model"), b.path("labels"))
	if err != nil {
		return r, err
	}
	_, err = fmt.Sscanf(string(out), "Accuracy = %g", &r.Score)
	return r, err
}

// linear gives LIBLINEAR's Newton solver the loosest tolerance that comes within
// 0.1 % of Spindle's objective. Its dual solver is several times slower here.
func (b *bench) linear() error {
	p, err := b.seizure()
	if err != nil {
		return err
	}
	var machine *svm.Linear
	seconds, err := timeRuns(5, func() (err error) {
		machine, _, err = svm.TrainLinear(b.ctx, p.train, svm.Options{C: 1})
		return err
	})
	if err != nil {
		return err
	}
	ours := result{Seconds: seconds}
	for class, bias := range machine.Params().Bias {
		w := machine.Params().Weights[class*p.train.Width:][:p.train.Width]
		ours.Score += squaredHinge(append(slices.Clone(w), bias), p.train, class)
	}
	trainer, err := b.peers.debian(b.ctx, "liblinear-train", "liblinear-tools", "liblinear4")
	if err != nil {
		return err
	}
	rows, err := b.saveLIBSVM("train", p.train)
	if err != nil {
		return err
	}
	c := contest{"Train linear SVM, C 1", "objective", ours.Score / 1000}
	peer := result{Name: "LIBLINEAR"}
	for _, tolerance := range []string{"1", "0.3", "0.1", "0.03", "0.01", "0.003", "0.001", "0.0003", "0.0001"} {
		if peer.Seconds, err = b.timeTrainer(trainer, rows, 1, "-s", "2", "-c", "1", "-B", "1", "-e", tolerance); err != nil {
			return err
		}
		if peer.Score, err = liblinearObjective(b.path("model"), p); err != nil {
			return err
		}
		if peer.Score <= ours.Score+c.tolerance {
			break
		}
	}
	return b.report.compare(c, ours, []result{peer})
}

// liblinearObjective sums the objectives of a LIBLINEAR model of three classes or more.
func liblinearObjective(path string, p problem) (total float64, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(text))
	labels, weights := fields[slices.Index(fields, "label")+1:], fields[slices.Index(fields, "w")+1:]
	if len(weights) != p.classes*(p.train.Width+1) {
		return 0, fmt.Errorf("LIBLINEAR wrote %d weights", len(weights))
	}
	for column, label := range labels[:p.classes] {
		class, err := strconv.Atoi(label)
		if err != nil {
			return 0, err
		}
		w := make([]float32, p.train.Width+1)
		for k := range w {
			if _, err := fmt.Sscan(weights[k*p.classes+column], &w[k]); err != nil {
				return 0, err
			}
		}
		total += squaredHinge(w, p.train, class)
	}
	return total, nil
}

// squaredHinge returns the objective, for C = 1, of weights that end with the bias.
func squaredHinge(w []float32, t *dataset.Table, class int) (total float64) {
	for _, v := range w {
		total += float64(v*v) / 2
	}
	for row, y := range t.Y {
		score := float64(w[t.Width])
		for k, x := range t.Row(row) {
			score += float64(w[k]) * float64(x)
		}
		if y != class {
			score = -score
		}
		total += max(1-score, 0) * max(1-score, 0)
	}
	return total
}
