package sheet

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"1,2.5,,abcdefghijk,\xac\x2d", `"a,b","c""d",e`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got, closed := (&splitter{delimiter: ','}).split([]byte(line))
		want, err := csv.NewReader(strings.NewReader(line)).Read()
		if err != nil || strings.ContainsAny(line, "\r\n") {
			return
		}
		if !closed || !slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(bytes.TrimSpace(a)) == strings.TrimSpace(b) }) {
			t.Errorf("%q gives %q, and encoding/csv %q", line, got, want)
		}
	})
}
