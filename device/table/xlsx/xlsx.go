// Package xlsx lets package table read Excel workbooks. It is apart because the
// library behind it is large: a program that needs it sets table.Options.Workbook
// to Text.
package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

const (
	// maxWorkbook is the most bytes that the parts of a workbook may unpack to, and
	// maxText the most in a sheet's cells.
	maxWorkbook = 1 << 30
	maxText     = 256 << 20
	// A sheet may span this many empty cells, and so many more for each that is filled.
	emptyCells    = 1 << 22
	emptyPerValue = 64
)

// Text returns the largest sheet of a workbook as tab-separated text, one line to
// a row, so that spreadsheets and text are understood alike. If others are passed
// over, warn is told.
func Text(ctx context.Context, path string, warn func(string)) ([]byte, error) {
	// excelize unpacks large sheets to files, and forgets them if it fails. Where there
	// can be no such folder, it keeps them in memory.
	folder, _ := os.MkdirTemp("", "spindle-xlsx-")
	defer os.RemoveAll(folder)
	var text []byte
	var note string
	done := make(chan error, 1)
	go func() { // since its unpacking cannot be interrupted
		var err error
		text, note, err = largestSheet(ctx, path, folder)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if note != "" && warn != nil {
			warn(note)
		}
		return text, err
	}
}

func largestSheet(ctx context.Context, path, folder string) (text []byte, note string, err error) {
	in, err := input.Open(ctx, path)
	if err != nil {
		return nil, "", err
	}
	defer in.Close()
	// excelize indexes by numbers from the file, and can panic on a damaged one.
	defer func() {
		if cause := recover(); cause != nil {
			text, err = nil, fmt.Errorf("%s: the workbook is damaged (%v)", path, cause)
		}
	}()
	book, err := excelize.OpenReader(in, excelize.Options{RawCellValue: true, TmpDir: folder, UnzipSizeLimit: min(maxWorkbook, input.UnpackedLimit(in.Room()))})
	if err != nil {
		return nil, "", cmp.Or(ctx.Err(), fmt.Errorf("%s cannot be read as an xlsx workbook (%w); if it is a zip or npz archive, unzip it first", path, err))
	}
	defer book.Close()
	name, filledSheets := "", 0
	for _, sheet := range book.GetSheetList() {
		lines, err := sheetText(ctx, book, sheet)
		if err != nil {
			return nil, "", fmt.Errorf("%s, sheet %q: %w", path, sheet, err)
		}
		if len(bytes.TrimSpace(lines)) > 0 {
			filledSheets++
		}
		if len(lines) > len(text) {
			text, name = lines, sheet
		}
	}
	if filledSheets > 1 {
		note = fmt.Sprintf("%s: reading only %q, the largest of its %d sheets", path, name, filledSheets)
	}
	return text, note, nil
}

func sheetText(ctx context.Context, book *excelize.File, sheet string) ([]byte, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var text []byte
	oneLine := strings.NewReplacer("\r", " ", "\n", " ")
	for count, room := 0, emptyCells; rows.Next(); count++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil:
			return nil, err
		case len(text) > maxText || count > excelize.TotalRows:
			return nil, fmt.Errorf("more than the limit of %d MiB of cells; save it as CSV", maxText>>20)
		case room < 0:
			return nil, errors.New("its cells lie too far apart to be a table; delete the stray ones on the right")
		}
		// A slice that grows is held twice, and the last one may not have been freed.
		if err := input.CheckMemory("it", 2*int64(len(text))); err != nil {
			return nil, err
		}
		// A lone tab marks a row of empty cells, which may be part of a gap.
		if !slices.ContainsFunc(cells, func(value string) bool { return value != "" }) {
			cells = []string{"", ""}
		}
		for c, value := range cells {
			if c > 0 {
				text = append(text, '\t')
			}
			if room--; value != "" {
				text, room = cell.AppendQuoted(text, oneLine.Replace(value)), min(room+emptyPerValue, emptyCells)
			}
		}
		text = append(text, '\n')
	}
	return text, rows.Error()
}
