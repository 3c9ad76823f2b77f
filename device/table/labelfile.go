package table

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
)

// ReadLabels gives each row a label, or with Options.Target a value, from a file of
// their own: an IDX or npy vector, one-hot rows, or text with a line for each row. Of
// several columns it takes the last, unless the options name another.
func (m *Matrix) ReadLabels(ctx context.Context, path string, opts Options) error {
	format, err := Sniff(path)
	if err != nil {
		return err
	}
	rows := m.Rows()
	labels := m.newLabeller(cell.Any, opts)
	add := func(text []byte) error {
		if err := labels.add(text); err != nil {
			return fmt.Errorf("%.40q %w", text, err)
		}
		return nil
	}
	count := 0
	if isArray := format == IDX || format == NPY; isArray && opts.LabelColumn != "" {
		err = fmt.Errorf("%s: Options.LabelColumn %s: %w", path, opts.LabelColumn, ErrNoColumn)
	} else if isArray {
		count, err = arrayLabels(ctx, path, rows, add)
	} else {
		count, err = textLabels(ctx, path, rows, opts, add)
	}
	if err == nil && count != rows {
		err = fmt.Errorf("%s has %d labels for %d rows", path, count, rows)
	}
	return err
}

// arrayLabels returns the number of labels, and passes them to add if it is the number of rows.
func arrayLabels(ctx context.Context, path string, rows int, add func([]byte) error) (int, error) {
	a, err := array.Open(ctx, path, false)
	if err != nil {
		return 0, err
	}
	defer a.Close()
	if a.Rows != rows {
		return a.Rows, nil
	}
	return rows, a.Labels(add)
}

// textLabels does the same. The count shows whether there is a header, and whether
// lines such as "#1" are comments.
func textLabels(ctx context.Context, path string, rows int, opts Options, add func([]byte) error) (int, error) {
	plain, all := 0, 0
	err := sheet.Records(ctx, path, ',', func(_ []string, comment bool) error {
		if all++; !comment {
			plain++
		}
		return nil
	})
	lines, comments := plain, false
	if plain < rows && all >= rows {
		lines, comments = all, true
	}
	if err != nil || lines != rows && lines != rows+1 {
		return lines, err
	}
	column, heading, repeated := -1, "", false
	err = sheet.Records(ctx, path, ',', func(cells []string, comment bool) (err error) {
		if comment && !comments {
			return nil
		}
		if column < 0 {
			var header []string
			if column = len(cells) - 1; lines > rows {
				header, heading = cells, cells[column]
			}
			if asked := opts.column(); opts.LabelColumn != "" || asked != "" && len(cells) > 1 {
				column, err = schema.FindColumn(labelOption(opts), asked, header, len(cells))
			}
			if header != nil || err != nil {
				return err
			}
		}
		text := cells[min(column, len(cells)-1)]
		repeated = repeated || lines > rows && text == heading && text != ""
		return add([]byte(text))
	})
	if repeated { // then it was no heading, but a label too many
		return lines, err
	}
	return rows, err
}

// labelOption names the option that asks for a column of labels.
func labelOption(opts Options) string {
	if opts.Target != "" {
		return "Options.Target"
	}
	return "Options.LabelColumn"
}
