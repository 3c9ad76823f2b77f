// Package recorder stores a source as BDF+ files that survive a power cut.
//
// Write, Annotate and Log copy their input to a queue and return: they do not
// allocate, and do not wait for the disk. One goroutine empties the queue,
// commits each record as it fills, and begins a new file when one is long or
// large enough, or has failed. [edf.Join] reads the files of a run back with the
// very samples, indexes, gaps and lead-off bits that were written.
//
// All methods may be called from any goroutine, with blocks in order.
package recorder
