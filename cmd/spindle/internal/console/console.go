// Package console prints results, notes and progress. Results go to standard
// output; everything else goes to standard error.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/spindle-eeg/spindle/core/option"
)

// A Console is a command's standard streams.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// JSON is set if results are wanted as JSON rather than for people.
	JSON bool
	// Force is set if any file may be replaced.
	Force bool
	// Warnings holds those that were printed about the data, for a report to repeat.
	Warnings []string
}

// Result prints value as JSON, or else calls forPeople with a writer that
// aligns tab-separated columns.
func (c *Console) Result(value any, forPeople func(w io.Writer)) error {
	if c.JSON {
		encoder := json.NewEncoder(c.Out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	columns := tabwriter.NewWriter(c.Out, 0, 0, 2, ' ', 0)
	forPeople(columns)
	return columns.Flush()
}

// Notef prints one line on standard error.
func (c *Console) Notef(format string, args ...any) {
	fmt.Fprintln(c.Err, Text(Flags(fmt.Sprintf(format, args...))))
}

// Flags turns the options that the library's advice names into the flags that set them.
func Flags(text string) string {
	return option.Rename(text, func(words string) string { return "--" + words })
}

// Text spells out control characters, so that a name from a file cannot steer
// a terminal or break a line.
func Text(s string) string {
	var text strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			text.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// Count gives a number with its noun, whose plural must be regular.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Clock spells out seconds as h:mm:ss. Like a clock, it rounds down.
func Clock(seconds float64) string {
	s := int64(max(seconds, 0) + 1e-6) // a sum of hops may fall just short
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

// Figure rounds to some significant digits, and spells thousands out in full.
func Figure(value float64, digits int) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.*g", digits, value), 64) // it reads what fmt writes
	return fmt.Sprintf("%.12g", rounded)
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
