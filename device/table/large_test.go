package table

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
	"github.com/spindle-eeg/spindle/device/table/xlsx"
)

func TestArraysOfManyBlocks(t *testing.T) {
	const rows, width = 100_001, 3
	want, byRow, byColumn := make([]float32, rows*width), make([]byte, rows*width), make([]byte, rows*width)
	for i := range want {
		want[i], byRow[i], byColumn[i%width*rows+i/width] = float32(i%251), byte(i%251), byte(i%251)
	}
	header := string(array.NPYHeader("|u1", "(100001, 3)"))
	for name, content := range map[string]string{
		"by row":    header + string(byRow),
		"by column": strings.Replace(header, "False", "True ", 1) + string(byColumn),
		"packed":    gzipped(header + string(byRow)),
	} {
		if m := mustOpen(t, save(t, content), Options{Rows: Features}).Matrix; !slices.Equal(m.X, want) {
			t.Errorf("the array %s differs", name)
		}
	}
}

func TestLargeTableGetsJustTheRoomItNeeds(t *testing.T) {
	const rows, width = 9000, 500
	row := strings.Repeat("1,", width-1) + "2\n"
	m := mustOpen(t, save(t, strings.Repeat(row, 2*rows)), Options{Rows: Features, LabelColumn: "none"}).Matrix
	if len(m.X) != 2*rows*width || cap(m.X) != len(m.X) || m.X[len(m.X)-1] != 2 {
		t.Errorf("%d values in room for %d", len(m.X), cap(m.X))
	}
}

func TestARowCostsItsValuesAndCodes(t *testing.T) {
	const rows = 700_000
	path := save(t, "subject,a,b,label\n"+strings.Repeat("ann,1.5,2,left\nbob,3,4.5,right\n", rows/2))
	var file *File
	used := testenv.Allocated(func() { file = mustOpen(t, path, Options{}) })
	// 20 bytes are kept, and the first few megabytes are outgrown.
	if m, each := file.Matrix, used/rows; each > 60 || m.Rows() != rows || cap(m.Y) != rows {
		t.Errorf("each of %d rows took %d bytes", m.Rows(), each)
	}
}

func TestSmallFilesThatWouldFillTheMemoryAreRefused(t *testing.T) {
	far := excelize.NewFile()
	for row := range 300 {
		if err := errors.Join(far.SetCellInt("Sheet1", fmt.Sprint("A", row+1), 1), far.SetCellInt("Sheet1", fmt.Sprint("XFD", row+1), 2)); err != nil {
			t.Fatal(err)
		}
	}
	// A gzip file states its unpacked size in its last four bytes.
	bomb := []byte(gzipped(lines("", 50_000, func(i int) string { return fmt.Sprint(i * i) })))
	binary.LittleEndian.PutUint32(bomb[len(bomb)-4:], 100<<20)
	for content, want := range map[string]string{
		written(t, func(w io.Writer) error { return far.Write(w) }): "too far apart",
		string(bomb):                        "unpacks to more than",
		strings.Repeat("1 60000:1\n", 1200): "too sparse",
	} {
		if err := readAll(t, save(t, content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryReaderStopsWithItsContext(t *testing.T) {
	for name, content := range map[string]string{
		"signal": lines("Cz\n", 99, func(i int) string { return fmt.Sprint(i) }), "table": "a,label\n1,x\n", "LIBSVM": "1 1:2\n",
		"workbook": workbook(t, cleanCSV), "npy": string(array.NPYHeader("|u1", "(1, 2)")) + "ab", "SD card": "0A" + strings.Repeat(",000001", 8),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Open(ctx, save(t, content), Options{Workbook: xlsx.Text}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives %v", name, err)
		}
	}
	// Once it has begun, it reads no more than a buffer.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reached := int64(0)
	_, err := Open(ctx, save(t, strings.Repeat("1.5,2\n", 500_000)), Options{Progress: func(done, _ int64) {
		if reached = done; done > 1<<20 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || reached > 1<<20+1<<17 {
		t.Errorf("got %v at byte %d", err, reached)
	}
}

// A data set may be thousands of files, all open at once on a small board.
func TestOpenRecordingHoldsNoRows(t *testing.T) {
	path := save(t, lines("Cz", 2*sheet.SampleRows, func(i int) string { return fmt.Sprint(wave(i)) }))
	heap := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	files, before := make([]*File, 100), heap()
	for i := range files {
		files[i] = mustOpen(t, path, Options{Rate: 250})
	}
	if each := (heap() - before) / int64(len(files)); each > 8<<10 {
		t.Errorf("each holds %d bytes", each)
	}
	runtime.KeepAlive(files)
}
