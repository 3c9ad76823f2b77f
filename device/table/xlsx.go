package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbook is the most bytes that the parts of a workbook may unpack to.
const maxWorkbook = 1 << 30

// xlsxText returns the longest sheet of a workbook as tab-separated text, one
// line to a row, so that spreadsheets and text are understood alike.
func xlsxText(path string, opts Options) (text textSource, err error) {
	in, err := OpenInput(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	// excelize indexes by numbers from the file, and can panic on a damaged one.
	defer func() {
		if cause := recover(); cause != nil {
			text, err = nil, fmt.Errorf("%s: the workbook is damaged (%v)", path, cause)
		}
	}()
	book, err := excelize.OpenReader(in, excelize.Options{RawCellValue: true, UnzipSizeLimit: min(maxWorkbook, unpackedLimit(in.room))})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as an xlsx workbook (%w); if it is a zip or npz archive, unzip it first", path, err)
	}
	defer book.Close()
	var longest []byte
	name, filledSheets := "", 0
	for _, sheet := range book.GetSheetList() {
		lines, err := sheetText(book, sheet)
		if err != nil {
			return nil, fmt.Errorf("%s, sheet %q: %w", path, sheet, err)
		}
		if len(bytes.TrimSpace(lines)) > 0 {
			filledSheets++
		}
		if len(lines) > len(longest) {
			longest, name = lines, sheet
		}
	}
	if filledSheets > 1 {
		opts.Warnf("%s: reading only %q, the largest of its %d sheets", path, name, filledSheets)
	}
	return memoryText(longest), nil
}

func sheetText(book *excelize.File, sheet string) ([]byte, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var text []byte
	for count := 0; rows.Next(); count++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if len(text) > unpackedBytes || count > excelize.TotalRows {
			return nil, fmt.Errorf("more than the limit of %d MiB of cells; save it as CSV", unpackedBytes>>20)
		}
		// A lone tab marks a row of empty cells, which may be part of a gap.
		if !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			cells = []string{"", ""}
		}
		for c, cell := range cells {
			if c > 0 {
				text = append(text, '\t')
			}
			text = appendQuoted(text, strings.ReplaceAll(strings.ReplaceAll(cell, "\r", " "), "\n", " "))
		}
		text = append(text, '\n')
	}
	return text, rows.Error()
}
