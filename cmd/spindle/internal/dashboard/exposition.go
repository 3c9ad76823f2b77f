package dashboard

import (
	"bytes"
	"fmt"
	"io"
	"strings"
)

// metrics gathers samples in Prometheus's text format, which wants all those of
// one name together.
type metrics struct {
	families []*bytes.Buffer
	named    map[string]*bytes.Buffer
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// add notes one sample. Labels alternate between name and value.
func (m *metrics) add(name, help string, value float64, labels ...string) {
	family := m.named[name]
	if family == nil {
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		family = bytes.NewBufferString(fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind))
		m.families, m.named[name] = append(m.families, family), family
	}
	var pairs []string
	for i := 0; i < len(labels); i += 2 {
		pairs = append(pairs, labels[i]+`="`+labelEscapes.Replace(strings.ToValidUTF8(labels[i+1], "\ufffd"))+`"`)
	}
	if pairs != nil {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintln(family, name, value)
}

func (m *metrics) flag(name, help string, set bool, labels ...string) {
	value := 0.0
	if set {
		value = 1
	}
	m.add(name, help, value, labels...)
}

func (m *metrics) write(w io.Writer) {
	for _, family := range m.families {
		_, _ = family.WriteTo(w) // the client has gone
	}
}
