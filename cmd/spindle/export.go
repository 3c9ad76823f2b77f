package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/interchange"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx"
)

type exportCmd struct {
	Model  string `arg:"" help:"The model file."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"The file to write: .onnx, or for LIBSVM .model, .libsvm or .svm."`
}

func (exportCmd) Help() string {
	return `An exported model takes features rather than signals; spindle features writes them.

Examples:

    spindle export eyes.safetensors -o eyes.onnx
    spindle export eyes.safetensors -o eyes.model`
}

func (c *exportCmd) Run(_ context.Context, out *console.Console) error {
	format, err := interchange.FormatOf(c.Output)
	if err != nil {
		return usageError{err}
	}
	err = out.CheckOutput(c.Output, exportFile, c.Model)
	if companion, ranges := interchange.Beside(c.Output); format == interchange.LIBSVM {
		beside := console.Product{Name: "an export's", Is: beginsWith(`{"model_crc32":`, "x\n", "y\n")}
		err = cmp.Or(err, out.CheckOutput(companion, beside, c.Model), out.CheckOutput(ranges, beside, c.Model))
	}
	if err != nil {
		return err
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	result, err := interchange.Export(m, format, c.Output)
	if err != nil {
		return err
	}
	if format == interchange.ONNX && onnx.UsesDoubles(m) {
		out.Notef("this SVM's coefficients are large, so the graph computes in float64, and Spindle's own answers may be more than 1e-4 from it")
	}
	return out.Result(result, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote\t%s: %s as %s\n", console.Text(result.File), m.Kind(), format)
		if format == interchange.ONNX {
			fmt.Fprintf(w, "Input\t%d features, not scaled, as spindle features writes them to .npy or .csv\n", result.Features)
			if m.Target != "" {
				fmt.Fprintf(w, "Output\tvalue, of %q\n", m.Target)
			} else {
				fmt.Fprintf(w, "Outputs\tprobabilities of %q, and label\n", result.Classes)
			}
			return
		}
		fmt.Fprintf(w, "Input\t%d features, scaled, as spindle features writes them to .libsvm\n", result.Features)
		if m.Target == "" {
			fmt.Fprintf(w, "Labels\t%v for %q\n", result.Labels, result.Classes)
		}
		if result.Range == "" {
			fmt.Fprintf(w, "Scaling\tin %s; svm-scale cannot express it\n", console.Text(result.Companion))
		} else {
			fmt.Fprintf(w, "Scaling\tin %s, and for features from elsewhere, svm-scale -r %s\n", console.Text(result.Companion), console.Text(result.Range))
		}
	})
}
