package xlsx_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/xuri/excelize/v2"

	"github.com/spindle-eeg/spindle/device/table"
	"github.com/spindle-eeg/spindle/device/table/xlsx"
)

func Example() {
	path := filepath.Join(os.TempDir(), fmt.Sprint("example-", os.Getpid(), ".xlsx"))
	defer os.Remove(path)
	book := excelize.NewFile()
	err := errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"C3", "C4"}), book.SetSheetRow("Sheet1", "A2", &[]any{1.5, -2}), book.SaveAs(path))
	if err != nil {
		panic(err)
	}

	file, err := table.Open(context.Background(), path, table.Options{Workbook: xlsx.Text})
	if err != nil {
		panic(err)
	}
	fmt.Println(file.Format, file.Signal.Info.Names())
	// Output: xlsx [C3 C4]
}
