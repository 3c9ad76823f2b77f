package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	arrays "github.com/spindle-eeg/spindle/device/table"
)

//go:embed peers/*.py peers/*.cpp peers/*.c peers/*.h
var scripts embed.FS

// An environment is a folder of conda-forge packages.
type environment struct{ name, packages string }

var (
	mainPeers = environment{"peers", "python=3.12 numpy scipy pandas scikit-learn mne-base pyriemann onnx onnxruntime onnxruntime-cpp skl2onnx pytorch-cpu"}
	// oneDAL's packages conflict with the others.
	oneDAL = environment{"onedal", "python=3.12 scikit-learn-intelex"}
)

// peers installs the other programs as they are needed.
type peers struct{ tools string }

// prefix returns the folder of an environment, which it creates if need be.
func (p peers) prefix(ctx context.Context, env environment) (string, error) {
	prefix, err := filepath.Abs(filepath.Join(p.tools, env.name))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(prefix, "bin", "python")); !errors.Is(err, fs.ErrNotExist) {
		return prefix, err
	}
	fmt.Fprintf(os.Stderr, "Installing %s in %s\n", env.packages, prefix)
	_, err = output(ctx, "micromamba", append([]string{"create", "-q", "-y", "-p", prefix, "-c", "conda-forge"}, strings.Fields(env.packages)...)...)
	return prefix, err
}

// debian returns the path of a program. If it is not on PATH, its package and
// that of its library are unpacked among the tools, which needs no root.
func (p peers) debian(ctx context.Context, program string, packages ...string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	root, err := filepath.Abs(filepath.Join(p.tools, "debian"))
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "usr", "bin", program)
	if _, err := os.Stat(path); err != nil {
		const unpack = `mkdir -p "$0" && cd "$0" && apt-get download "$@" && for deb in *.deb; do dpkg-deb -x "$deb" .; done`
		if _, err := output(ctx, "sh", append([]string{"-c", unpack, root}, packages...)...); err != nil {
			return "", fmt.Errorf("install %s: %w", packages[0], err)
		}
	}
	libraries, err := filepath.Glob(filepath.Join(root, "usr", "lib", "*-linux-*"))
	return path, errors.Join(err, os.Setenv("LD_LIBRARY_PATH", strings.Join(libraries, ":")))
}

// output runs a program, with its libraries held to one thread.
func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "GOMAXPROCS=1")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return out, nil
}

// settings are the keyword arguments of a Python function.
type settings map[string]any

// python calls a function, named module.function, of the scripts in peers. It
// returns the results that the function lists for each piece of work.
func (b *bench) python(env environment, function string, args settings) (results map[string][]result, err error) {
	prefix, err := b.peers.prefix(b.ctx, env)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(b.path("peers")); err != nil {
		if err := os.CopyFS(b.scratch, scripts); err != nil {
			return nil, err
		}
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return nil, err
	}
	out, err := output(b.ctx, filepath.Join(prefix, "bin", "python"), b.path("peers/harness.py"), b.scratch, function, string(encoded))
	if err != nil {
		return nil, err
	}
	return results, json.Unmarshal(out, &results)
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

// share saves a matrix for the peers.
func (b *bench) share(name string, x []float32, width int) error {
	m := &arrays.Matrix{Table: dataset.Table{Width: width, X: x, Y: make([]int, len(x)/width)}}
	return b.save(name+".npy", func(w io.Writer) error { return m.Write(w, arrays.NPY) })
}
