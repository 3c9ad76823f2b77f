package recorder

import (
	"github.com/spindle-eeg/spindle/device/edf"
)

const (
	recordingSuffix = ".bdf"
	logSuffix       = ".jsonl"
	// A recording has a hidden name until it holds its first record.
	draftPrefix = ".spindle-"
	draftSuffix = ".part"
)

// A part is one recording of a run, with its log.
type part struct {
	disk    disk
	stem    string
	encoder *edf.Encoder
	room    int // for annotations, in each record
	ending  edf.Ending

	file      file // nil until the first commit
	committed int64
	staged    []byte // records that wait for the next commit
	frames    int64  // that are committed and not filler

	log log
}

// records counts the committed and the staged.
func (p *part) records() int64 { return p.committed + int64(len(p.staged)/p.encoder.RecordSize()) }

// commit makes the staged records durable.
func (p *part) commit() error {
	var err error
	if p.file == nil {
		err = p.create()
	} else {
		err = p.encoder.Commit(p.file, p.committed, p.staged)
	}
	if err == nil {
		p.committed, p.staged = p.records(), p.staged[:0]
	}
	return err
}

func (p *part) create() error {
	draft := draftPrefix + p.stem + draftSuffix
	f, err := p.disk.Create(draft)
	if err != nil {
		return err
	}
	if err = p.fill(f); err == nil {
		err = p.disk.Rename(draft, p.stem+recordingSuffix)
	}
	if err != nil {
		f.Close()
		_ = p.disk.Remove(draft) // or the next repair will
		return err
	}
	p.file = f
	return p.disk.Sync()
}

func (p *part) fill(f file) error {
	header, err := p.encoder.Header(0)
	if err != nil {
		return err
	}
	if _, err := f.WriteAt(header, 0); err != nil {
		return err
	}
	return p.encoder.Commit(f, 0, p.staged)
}

// locate returns what has become of the files, and the name of one that is not in place.
func (p *part) locate() (fileState, string) {
	if p.file != nil {
		if where := p.disk.Locate(p.file, p.stem+recordingSuffix); where != inPlace {
			return where, p.stem + recordingSuffix
		}
	}
	if p.log.file != nil {
		return p.disk.Locate(p.log.file, p.stem+logSuffix), p.stem + logSuffix
	}
	return inPlace, ""
}

// close seals what was committed. If it fails, the files are left for repair.
func (p *part) close() error {
	if p.file == nil {
		return nil
	}
	defer p.file.Close()
	if err := p.log.close(); err != nil {
		return err
	}
	unsealed, err := findUnsealed(p.file)
	if unsealed == nil {
		return err
	}
	return unsealed.Seal(p.file, p.ending)
}
