// Package files opens any data file that Spindle reads, knowing it by its
// content. It puts EDF and BDF (package edf) and everything else (package table)
// behind one face, joins the rotated files of a run, and adds the labels that lie
// in files beside a recording.
//
// [LoadSet] makes a training set of files and folders. [Open] replays one
// recording, and [Load] describes one that can be read many times over, or a table
// of features. Samples are read from the file each time, frame by frame, and
// voltages are in microvolts.
package files
