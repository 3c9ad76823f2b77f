package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/spindle-eeg/spindle/core/atomicfile"
)

func ExampleWrite() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "notes.txt")
	fmt.Println(atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "whole")
		return err
	}))
	fmt.Println(atomicfile.Write(path, func(w io.Writer) error {
		fmt.Fprint(w, "hal")
		return errors.New("interrupted")
	}))
	text, _ := os.ReadFile(path)
	files, _ := os.ReadDir(folder)
	fmt.Println(string(text), len(files))
	// Output:
	// <nil>
	// interrupted
	// whole 1
}
