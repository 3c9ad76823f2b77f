package edf

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestEveryByteOfWindows1252(t *testing.T) {
	for b := range 256 {
		if got, want := decode([]byte{byte(b)}), string(charmap.Windows1252.DecodeByte(byte(b))); got != want {
			t.Errorf("0x%02X reads as %q, want %q", b, got, want)
		}
	}
}
