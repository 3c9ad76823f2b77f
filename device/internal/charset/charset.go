// Package charset reads the text of files that do not state their encoding.
package charset

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// ToUTF8 returns UTF-8 as it is. Anything else is taken as Windows-1252, which
// Excel and older recorders write, and which includes Latin-1's letters.
func ToUTF8(text []byte) []byte {
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // no byte is refused
	}
	return text
}
