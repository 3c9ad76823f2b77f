package device

import (
	"regexp"
	"sync"
)

// A pattern is compiled when it is first used, so that a program which reads no
// labels neither waits for it nor links package regexp.
type pattern struct {
	text     string
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *pattern) MatchString(s string) bool {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.text) })
	return p.compiled.MatchString(s)
}
