package lsl

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
)

// An element is a node of a description, for queries to look at.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

const maxQuery = 2048

// matches evaluates the part of XPath that LSL queries use: paths, literals,
// comparisons, and, or, not, contains, starts-with and count. Anything else
// matches nothing.
func (e *element) matches(query string) bool {
	if strings.TrimSpace(query) == "" {
		return true
	}
	p := &queryParser{root: e, rest: query}
	return len(query) <= maxQuery && p.or().truth && !p.failed && strings.TrimSpace(p.rest) == ""
}

// A value is a node set, or a string, number or truth held as a set of one.
type value struct {
	texts  []string
	truth  bool
	number bool
}

func boolean(b bool) value { return value{truth: b} }

func (v value) first() string {
	if len(v.texts) == 0 {
		return ""
	}
	return v.texts[0]
}

type queryParser struct {
	root   *element
	rest   string
	failed bool
}

func (p *queryParser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return ok
}

func (p *queryParser) expect(token string) { p.failed = !p.accept(token) || p.failed }

func (p *queryParser) or() value {
	v := p.and()
	for p.accept("or") {
		v = boolean(p.and().truth || v.truth)
	}
	return v
}

func (p *queryParser) and() value {
	v := p.comparison()
	for p.accept("and") {
		v = boolean(p.comparison().truth && v.truth)
	}
	return v
}

func (p *queryParser) comparison() value {
	left := p.operand()
	for _, operator := range []string{"!=", "<=", ">=", "=", "<", ">"} {
		if !p.accept(operator) {
			continue
		}
		right := p.operand()
		return boolean(slices.ContainsFunc(left.texts, func(a string) bool {
			return slices.ContainsFunc(right.texts, func(b string) bool { return holds(a, operator, b, left.number || right.number) })
		}))
	}
	return left
}

func holds(a, operator, b string, numeric bool) bool {
	order := strings.Compare(a, b)
	if numeric || strings.ContainsAny(operator, "<>") {
		x, errA := strconv.ParseFloat(a, 64)
		y, errB := strconv.ParseFloat(b, 64)
		if errA != nil || errB != nil {
			return operator == "!="
		}
		order = cmp.Compare(x, y)
	}
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, []string{"<", "=", ">"}[order+1])
}

func (p *queryParser) operand() value {
	if p.accept("(") {
		defer p.expect(")")
		return p.or()
	}
	for _, quote := range []string{`'`, `"`} {
		if p.accept(quote) {
			text, rest, closed := strings.Cut(p.rest, quote)
			p.rest, p.failed = rest, p.failed || !closed
			return value{texts: []string{text}, truth: text != ""}
		}
	}
	word := p.rest[:strings.IndexAny(p.rest+" ", " \t\r\n()=!<>,'\"[]")]
	p.rest, p.failed = p.rest[len(word):], p.failed || word == ""
	if n, err := strconv.ParseFloat(word, 64); err == nil {
		return value{texts: []string{word}, truth: n != 0, number: true}
	}
	if p.accept("(") {
		defer p.expect(")")
		return p.call(word)
	}
	texts := p.root.find(nil, strings.TrimPrefix(word, "/info/"))
	return value{texts: texts, truth: len(texts) > 0}
}

func (p *queryParser) call(function string) value {
	first := p.or()
	switch function {
	case "not":
		return boolean(!first.truth)
	case "count":
		return value{texts: []string{strconv.Itoa(len(first.texts))}, truth: len(first.texts) > 0, number: true}
	case "contains":
		p.expect(",")
		return boolean(strings.Contains(first.first(), p.or().first()))
	case "starts-with":
		p.expect(",")
		return boolean(strings.HasPrefix(first.first(), p.or().first()))
	}
	p.failed = true
	return value{}
}

// find appends the text of the elements at a path, which may begin with // for any depth.
func (e *element) find(texts []string, path string) []string {
	steps, anywhere := strings.CutPrefix(path, "//")
	name, rest, deeper := strings.Cut(steps, "/")
	for i := range e.Children {
		child := &e.Children[i]
		if child.XMLName.Local == name && deeper {
			texts = child.find(texts, rest)
		} else if child.XMLName.Local == name {
			texts = append(texts, child.Text)
		}
		if anywhere {
			texts = child.find(texts, path)
		}
	}
	return texts
}
