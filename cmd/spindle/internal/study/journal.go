package study

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync/atomic"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A journal keeps the result of each finished trial, as a line of JSON. A result
// is filed under a hash of all that made it: the rows, the trial's settings, the
// version and the kernel. No other trial can find it.
type journal struct {
	file    *os.File
	version string
	// earlier holds the results that the file had when it was opened.
	earlier map[string]json.RawMessage
	resumed atomic.Int64
}

type entry struct {
	Key    string          `json:"key"`
	Result json.RawMessage `json:"result"`
	// Check finds the damage that leaves a line valid JSON.
	Check uint32 `json:"crc32"`
}

func (e entry) checksum() uint32 { return crc32.ChecksumIEEE(append([]byte(e.Key), e.Result...)) }

// read passes over broken lines, whose trials are then run again.
func (j *journal) read() error {
	text, err := io.ReadAll(j.file)
	j.earlier = map[string]json.RawMessage{}
	for line := range bytes.Lines(text) {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Check == e.checksum() {
			j.earlier[e.Key] = e.Result
		}
	}
	if err == nil && len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		_, err = j.file.WriteString("\n")
	}
	return err
}

// resolve fills in a trial's result from the journal. Failing that it calls run to do so, and keeps the result.
func (j *journal) resolve(trial, result any, run func() error) error {
	inputs, err := json.Marshal([]any{j.version, kernel.Name(), fmt.Sprintf("%T", trial), trial})
	if err != nil {
		return err
	}
	e := entry{Key: fmt.Sprintf("%x", sha256.Sum256(inputs))}
	if json.Unmarshal(j.earlier[e.Key], result) == nil {
		j.resumed.Add(1)
		return nil
	}
	if err := run(); err != nil {
		return err
	}
	if e.Result, err = json.Marshal(result); err != nil {
		return err
	}
	e.Check = e.checksum()
	return json.NewEncoder(j.file).Encode(e) // in one write, so lines do not mix
}
