package recorder

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
)

// A fakeDisk knows what has been synced and what has not, as a real one does,
// and so can show what a power cut might leave.
type fakeDisk struct {
	names, durableNames map[string]*fakeFile
	unsynced            []func(map[string]*fakeFile)
	// before sees every call that changes the disk, and may fail it.
	before func(call string) error
}

type fakeFile struct {
	disk          *fakeDisk
	data, durable []byte
	unsynced      []change
	locked        bool
}

// A change is a write or, with no data, a truncation.
type change struct {
	offset int
	data   []byte
}

func newFakeDisk() *fakeDisk {
	return &fakeDisk{names: map[string]*fakeFile{}, durableNames: map[string]*fakeFile{}, before: func(string) error { return nil }}
}

func (d *fakeDisk) changeNames(call string, apply func(map[string]*fakeFile)) error {
	if err := d.before(call); err != nil {
		return err
	}
	apply(d.names)
	d.unsynced = append(d.unsynced, apply)
	return nil
}

func (d *fakeDisk) Create(name string) (file, error) {
	if d.names[name] != nil {
		return nil, fs.ErrExist
	}
	f := &fakeFile{disk: d, locked: true}
	return f, d.changeNames("create", func(m map[string]*fakeFile) { m[name] = f })
}

func (d *fakeDisk) Open(name string) (file, error) {
	f := d.names[name]
	switch err := d.before("open"); {
	case err != nil:
		return nil, err
	case f == nil:
		return nil, fs.ErrNotExist
	case f.locked:
		return nil, errInUse
	}
	f.locked = true
	return f, nil
}

func (d *fakeDisk) Rename(from, to string) error {
	f := d.names[from]
	return d.changeNames("rename", func(m map[string]*fakeFile) { m[to] = f; delete(m, from) })
}

func (d *fakeDisk) Remove(name string) error {
	return d.changeNames("remove", func(m map[string]*fakeFile) { delete(m, name) })
}

func (d *fakeDisk) Sync() error {
	err := d.before("sync folder")
	if err == nil {
		d.durableNames, d.unsynced = maps.Clone(d.names), nil
	}
	return err
}

func (d *fakeDisk) List() ([]string, error)       { return slices.Sorted(maps.Keys(d.names)), nil }
func (d *fakeDisk) Locate(file, string) fileState { return inPlace }
func (d *fakeDisk) Path(name string) string       { return "fake/" + name }

func (f *fakeFile) Size() (int64, error) { return int64(len(f.data)), nil }
func (f *fakeFile) Close() error         { f.locked = false; return nil }

func (f *fakeFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.disk.before("read"); err != nil {
		return 0, err
	}
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

// WriteAt stores half of the data if it fails, as on a disk that fills up.
func (f *fakeFile) WriteAt(p []byte, offset int64) (int, error) {
	err := f.disk.before("write")
	if err != nil {
		p = p[:(len(p)+1)/2]
	}
	f.record(change{int(offset), slices.Clone(p)})
	return len(p), err
}

func (f *fakeFile) Truncate(size int64) error {
	err := f.disk.before("truncate")
	if err == nil {
		f.record(change{offset: int(size)})
	}
	return err
}

func (f *fakeFile) record(c change) { f.data, f.unsynced = c.apply(f.data), append(f.unsynced, c) }

// Sync forgets the changes if it fails, as Linux does: reads still show them,
// and the next sync succeeds without storing them.
func (f *fakeFile) Sync() error {
	err := f.disk.before("sync")
	for _, c := range f.unsynced {
		if err == nil {
			f.durable = c.apply(f.durable)
		}
	}
	f.unsynced = nil
	return err
}

func (c change) apply(data []byte) []byte {
	data = append(data, make([]byte, max(0, c.offset+len(c.data)-len(data)))...)
	if c.data == nil {
		return data[:c.offset]
	}
	copy(data[c.offset:], c.data)
	return data
}

// cut returns the disk after a power cut, which keeps, drops or garbles each unsynced change.
func (d *fakeDisk) cut(random *rand.Rand) *fakeDisk {
	names := maps.Clone(d.durableNames)
	for _, apply := range d.unsynced {
		if random.IntN(2) == 0 {
			apply(names)
		}
	}
	after := newFakeDisk()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		data := slices.Clone(names[name].durable)
		for _, c := range names[name].unsynced {
			if fate := random.IntN(4); fate == 1 {
				data = c.apply(data)
			} else if fate > 1 {
				data = c.torn(data, fate == 3, random).apply(data)
			}
		}
		after.names[name] = &fakeFile{disk: after, data: data, durable: slices.Clone(data)}
	}
	after.durableNames = maps.Clone(after.names)
	return after
}

// torn gives each byte that was changing its old value, its new one or, with noise, any.
func (c change) torn(old []byte, noise bool, random *rand.Rand) change {
	c.data = slices.Clone(c.data)
	for i, b := range c.data {
		var was byte
		if c.offset+i < len(old) {
			was = old[c.offset+i]
		}
		switch n := random.Uint32(); {
		case was == b || n&1 == 0:
		case noise:
			c.data[i] = byte(n >> 8)
		default:
			c.data[i] = was
		}
	}
	return c
}
