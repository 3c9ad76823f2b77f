package input

import (
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func packed(t *testing.T, content string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, _ = w.Write([]byte(content))
	w.Close()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, buffer.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUnpackingStopsAtTheLimit(t *testing.T) {
	in, err := Open(t.Context(), packed(t, strings.Repeat("0\n", 1000)))
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	in.room = 100
	if _, err := in.Read(make([]byte, 4096)); err == nil || !strings.Contains(err.Error(), "unpacks to more than") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheMachineCannotHoldIsRefused(t *testing.T) {
	if err := CheckMemory("small", 1<<20); err != nil {
		t.Error(err)
	}
	if err := CheckMemory("vast", math.MaxInt64); err == nil || !strings.Contains(err.Error(), "vast needs") {
		t.Errorf("got %v", err)
	}
}
