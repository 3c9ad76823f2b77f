// Package files opens any data file that Spindle reads, knowing it by its
// content. It puts EDF and BDF (package edf) and everything else (package table)
// behind one face, joins the rotated files of a run, and adds the labels that lie
// in files beside a recording.
//
// Open suits replaying one recording. Load gives recordings that can be read many
// times over, and tables of features. Samples are never held: they are read from
// the file each time, in microvolts, frame by frame.
package files
