package study

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Journal keeps the result of each finished trial, as a line of JSON. A result
// is filed under a hash of all that made it: the rows, the trial's settings, the
// version and the kernel. No other trial can find it.
type Journal struct {
	file    *os.File
	version string
	start   time.Time

	mu      sync.Mutex
	entries map[string]entry
	resumed int
	// earlier is the time of the resumed trials, and logged is how much of this
	// process's time its own entries hold.
	earlier, logged elapsed
}

type entry struct {
	Key string `json:"key"`
	// The times run from the entry before, so that their sum is the study's.
	elapsed
	Result json.RawMessage `json:"result"`
	// Check finds the damage that leaves a line valid JSON.
	Check uint32 `json:"crc32"`
}

func (e entry) checksum() uint32 { return crc32.ChecksumIEEE(append([]byte(e.Key), e.Result...)) }

type elapsed struct {
	Wall float64 `json:"wall_seconds"`
	CPU  float64 `json:"cpu_seconds"`
}

// OpenJournal opens or creates a journal for one version of the program.
func OpenJournal(path, version string) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, version: version, start: time.Now(), entries: map[string]entry{}}
	if err := j.read(); err != nil {
		file.Close()
		return nil, err
	}
	return j, nil
}

// read passes over broken lines, whose trials are then run again.
func (j *Journal) read() error {
	text, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Check == e.checksum() {
			j.entries[e.Key] = e
		}
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		_, err = j.file.WriteString("\n")
	}
	return err
}

// Close closes the journal's file, which stays.
func (j *Journal) Close() error { return j.file.Close() }

func (j *Journal) key(trial any) (string, error) {
	text, err := json.Marshal([]any{j.version, kernel.Name(), fmt.Sprintf("%T", trial), trial})
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

// recall fills in result, if the journal has it.
func (j *Journal) recall(key string, result any) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	e, found := j.entries[key]
	if !found || json.Unmarshal(e.Result, result) != nil {
		return false
	}
	j.resumed++
	j.earlier = elapsed{j.earlier.Wall + e.Wall, j.earlier.CPU + e.CPU}
	return true
}

func (j *Journal) record(key string, result any) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	now := j.own()
	e := entry{Key: key, elapsed: elapsed{now.Wall - j.logged.Wall, now.CPU - j.logged.CPU}, Result: text}
	e.Check, j.logged = e.checksum(), now
	return json.NewEncoder(j.file).Encode(e)
}

func (j *Journal) own() elapsed {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return elapsed{time.Since(j.start).Seconds(), time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()}
}

func (j *Journal) total() elapsed {
	now := j.own()
	return elapsed{j.earlier.Wall + now.Wall, j.earlier.CPU + now.CPU}
}
