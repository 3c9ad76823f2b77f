// Package edf reads and writes EDF, EDF+, BDF and BDF+.
//
// A [File] holds a header and annotations, and no samples. Those stream through
// a [Source], which covers signals of one rate, so memory does not depend on a
// file's length. A File is read-only and may feed many Sources at once. Time
// counts from the first sample: frame 0 and onset 0 are the same instant.
//
// Continuous EDF cannot leave samples out, so missing frames are stored as
// filler under an annotation that begins with [GapPrefix]. A Source never
// serves filler, nor the holes of a discontinuous file: both are gaps.
//
// [Write] and [File.Export] make whole files. [Packer] and [Encoder]
// are their parts, for a writer that must survive a power cut.
package edf
