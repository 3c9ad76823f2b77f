package recorder

import "cmp"

// logSyncSeconds is how much of a log a power cut may take. A log can be made
// again from its recording, so it is not worth a sync every second.
const logSyncSeconds = 10

// A log is the file of JSON lines beside a recording.
type log struct {
	file file // nil until the first line
	// size is how much has been written, and durable how much synced.
	size, durable int64
	// unsynced counts the lines between the two.
	unsynced int64
	// syncedAt is in seconds of the run.
	syncedAt float64
}

// append writes lines. After a failure, the next lines take their place.
func (l *log) append(d disk, name string, text []byte, lines int64) error {
	if l.file == nil {
		created, err := d.Create(name)
		if err != nil {
			return err
		}
		l.file = created
	}
	if _, err := l.file.WriteAt(text, l.size); err != nil {
		_ = l.file.Truncate(l.size) // close tries again
		return err
	}
	l.size += int64(len(text))
	l.unsynced += lines
	return nil
}

// syncIfDue returns how many lines a failure has cost. It never lets more be
// unsynced than a repair looks through.
func (l *log) syncIfDue(d disk, now float64) (lost int64, err error) {
	first := l.durable == 0
	if l.unsynced == 0 || !first && now-l.syncedAt < logSyncSeconds && l.size-l.durable < logQueueSize {
		return 0, nil
	}
	if err = l.file.Sync(); err == nil && first {
		err = d.Sync()
	}
	if err != nil {
		lost, l.size = l.unsynced, l.durable
		_ = l.file.Truncate(l.size) // close tries again
	}
	l.durable, l.unsynced, l.syncedAt = l.size, 0, now
	return lost, err
}

func (l *log) close() error {
	if l.file == nil {
		return nil
	}
	defer l.file.Close()
	return cmp.Or(l.file.Truncate(l.size), l.file.Sync())
}
