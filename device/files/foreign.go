package files

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table"
)

// headBytes holds any format's magic, and an EDF file's general header.
const headBytes = 256

const viaMNE = `in Python, mne.io.read_raw(%q, preload=True).export("converted.edf")`

// foreignFormats are those that Spindle does not read, but that people have.
var foreignFormats = []struct {
	name string
	// A file is of the format if it opens with magic and, where that is not enough, has the extension.
	magic, extension string
	// samples is the extension of a file beside it that has no header of its own.
	samples string
	// remedy is a format for the file's path.
	remedy string
}{
	{name: "an XDF file", magic: "XDF:", remedy: `in Python, mnelab.io.xdf.read_raw_xdf(%q, stream_ids=[1]).export("converted.edf"), with the id of the EEG stream,`},
	{name: "a BrainVision recording", magic: "Brain", extension: ".vhdr", samples: ".eeg .dat .vmrk", remedy: viaMNE},
	{name: "an EEGLAB data set", magic: "MATLAB ", extension: ".set", samples: ".fdt", remedy: viaMNE},
	{name: "a GDF file", magic: "GDF 1.", remedy: viaMNE},
	{name: "a GDF file", magic: "GDF 2.", remedy: viaMNE},
	{name: "a FIF file", magic: "\x00\x00\x00\x64\x00\x00\x00\x1f", remedy: viaMNE},
	{name: "a MATLAB file", magic: "MATLAB 5.0 MAT", remedy: `in Python, numpy.save("converted.npy", scipy.io.loadmat(%q)["NAME"]), with the name of its array,`},
	{name: "a MATLAB file", magic: "MATLAB 7.3 MAT", remedy: `in Python, numpy.save("converted.npy", h5py.File(%q)["NAME"]), with the name of its array,`},
}

// checkForeign names a file of another program's format, and the line that converts it.
func checkForeign(path string) error {
	extension := filepath.Ext(path)
	head, _ := input.Head(path, headBytes) // whoever reads it in earnest reports why it cannot be
	for _, format := range foreignFormats {
		main, start := path, head
		if slices.Contains(strings.Fields(format.samples), strings.ToLower(extension)) {
			main = strings.TrimSuffix(path, extension) + format.extension
			start, _ = input.Head(main, headBytes)
		}
		start = bytes.TrimPrefix(start, []byte("\ufeff"))
		if bytes.HasPrefix(start, []byte(format.magic)) && strings.HasSuffix(strings.ToLower(main), format.extension) {
			return fmt.Errorf("%s %w that Spindle reads: it is %s; %s converts it", path, table.ErrNoData, format.name, fmt.Sprintf(format.remedy, main))
		}
	}
	return nil
}
