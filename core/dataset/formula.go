package dataset

import (
	"strconv"
	"strings"
)

// formulaStarts are the characters with which a spreadsheet takes a cell as a formula.
const formulaStarts = "=+-@\t\r"

// GuardFormula puts an apostrophe before a name or label that a spreadsheet would run.
func GuardFormula(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// UnguardFormula is the inverse of GuardFormula.
func UnguardFormula(text string) string {
	if rest, found := strings.CutPrefix(text, "'"); found && isFormula(rest) {
		return rest
	}
	return text
}

// isFormula looks past apostrophes, so that text which has its own keeps them.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' \n")
	return strings.IndexAny(text, formulaStarts) == 0 && !isNegativeDecimal(text)
}

func isNegativeDecimal(text string) bool {
	// ParseFloat also takes "-Inf" and hexadecimal, which are no numbers to a spreadsheet.
	if text[0] != '-' || strings.Trim(text, "0123456789.eE+-") != "" {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
