// Package live runs a source, a recorder and a model together.
//
//	source ─ acquire ─┬─ recorder's queue ─ disk
//	   markers ───────┼─ outputs that take the signal
//	                  └─ model's queue ─ classify ─┬─ each output's queue ─ Serve
//	                                               └─ recorder's queue (log, states)
//
// Acquisition waits for nobody. It only copies into queues of fixed size, and
// what does not fit is dropped, counted and marked. A lossless session, whose
// source is a file or a simulator that can wait, fills the same queues and
// waits for room instead. Neither allocates between a sample and its decision.
//
// Recording depends on nothing else. A model or an output that fails is a
// fault in the [Status], and the session goes on.
//
// The methods of a [Session] may be called from any goroutine.
package live
