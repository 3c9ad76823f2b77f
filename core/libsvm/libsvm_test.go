package libsvm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/internal/modeltest"
	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func must[T any](value T, err error) T { return modeltest.Must(value, err) }

// A workbench runs LIBSVM's programs on files in a folder.
type workbench struct {
	*testing.T
	folder string
}

func newWorkbench(t *testing.T) workbench {
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	return workbench{t, t.TempDir()}
}

func (w workbench) path(name string) string { return filepath.Join(w.folder, name) }

func (w workbench) write(name string, content []byte) string {
	must(0, os.WriteFile(w.path(name), content, 0o600))
	return w.path(name)
}

func (w workbench) run(program string, args ...string) []byte {
	return testenv.Run(w, testenv.Program(w, program), args...)
}

// data writes rows, with labels that come in no order.
func (w workbench) data(t *dataset.Table) string {
	var text []byte
	for i, class := range t.Y {
		text = appendSparse(fmt.Appendf(text, "%d ", []int{7, -1, 30, 0, 2}[class]), t.Row(i))
	}
	return w.write("rows", text)
}

func (w workbench) predict(args ...string) []string {
	w.run("svm-predict", append(args, w.path("answers"))...)
	return strings.Fields(string(must(os.ReadFile(w.path("answers")))))
}

func labelsOf(m *model.Model, rows []float32) (labels []string) {
	for _, class := range modeltest.Labels(m, rows) {
		labels = append(labels, Labels(m.Classes)[class])
	}
	return labels
}

func imported(text, scaling []byte) (*model.Model, error) {
	file, err := Read(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	scaler, err := ReadRange(bytes.NewReader(scaling), file.Inputs)
	if err != nil {
		return nil, err
	}
	file.Rescale(scaler)
	m := &model.Model{Classes: file.Labels, Transform: scaler.Transform}
	if m.Classes == nil {
		m.Target = "value"
	}
	if m.Classifier, err = file.Classifier(m.Transform.Width()); err != nil {
		return nil, err
	}
	return m, m.Validate()
}

func TestSVMPredictAgreesWithExports(t *testing.T) {
	w := newWorkbench(t)
	for _, kind := range []string{"linear", "rbf"} {
		for _, classes := range []int{2, 5} {
			m, rows := modeltest.Train(t, kind, classes, 0), modeltest.Rows(1, classes)
			scaled := w.write("scaled", w.run("svm-scale", "-r", w.write("range", ExportRange(m.Transform)), w.data(rows)))
			file := w.write("model", must(exported(m)))
			if !slices.Equal(w.predict(scaled, file), labelsOf(m, rows.X)) {
				t.Errorf("%s of %d classes: the labels differ", kind, classes)
			}
			if classes == 2 {
				w.sameProbabilities(m, rows.X, scaled, file)
			}
		}
	}
}

// sameProbabilities compares two classes' probabilities where they are on the label's side.
func (w workbench) sameProbabilities(m *model.Model, rows []float32, scaled, file string) {
	theirs, ours := w.predict("-b", "1", scaled, file)[3:], modeltest.Probabilities(m, rows)
	for i, label := range labelsOf(m, rows) {
		// A probability on the wrong side of a half is raised to nearly that.
		if gap := must(strconv.ParseFloat(theirs[3*i+1], 64)) - float64(ours[2*i]); theirs[3*i] == label && max(gap, -gap) > 0.001 {
			w.Fatalf("row %d: the probabilities are %v and %v", i, theirs[3*i+1], ours[2*i])
		}
	}
}

// A trained is a model of svm-train's, and what svm-predict makes of test rows.
type trained struct {
	Model, Range string
	// Labels has a regression's values.
	Labels        []string
	Probabilities []float32 `json:",omitempty"`
}

// fewRows keeps the stored models small.
func fewRows(seed uint64, classes int) *dataset.Table {
	const rows = 40
	t := modeltest.Rows(seed, classes)
	t.X, t.Y = t.X[:rows*t.Width], t.Y[:rows]
	return t
}

func train(t *testing.T, classes int, scaling, flags string) (peer trained) {
	w := newWorkbench(t)
	rows := w.write("train", w.run("svm-scale", append(strings.Fields(scaling), "-s", w.path("range"), w.data(fewRows(0, classes)))...))
	test := w.write("test", w.run("svm-scale", "-r", w.path("range"), w.data(fewRows(1, classes))))
	w.run("svm-train", append(strings.Fields(flags), rows, w.path("model"))...)
	peer.Model, peer.Range = string(must(os.ReadFile(w.path("model")))), string(must(os.ReadFile(w.path("range"))))
	if !strings.Contains(peer.Model, "probB") {
		peer.Labels = w.predict(test, w.path("model"))
		return peer
	}
	for line := range slices.Chunk(w.predict("-b", "1", test, w.path("model"))[1+classes:], 1+classes) {
		peer.Labels, peer.Probabilities = append(peer.Labels, line[0]), append(peer.Probabilities, numbers(line[1:])...)
	}
	return peer
}

func numbers(fields []string) []float32 { return new(lineReader).numbers(fields) }

func TestImportsAgreeWithSVMPredict(t *testing.T) {
	for name, c := range map[string]struct {
		classes int
		flags   string
	}{
		"linear": {5, "-t 0"}, "nu": {2, "-s 1 -g 2"}, "linear-probabilities": {3, "-t 0 -b 1 -c 9"},
		"two-probabilities": {2, "-b 1 -c 0.3 -w7 3"}, "five-probabilities": {5, "-b 1 -c 9"},
	} {
		rows := fewRows(1, c.classes).X
		reference.Check(t, name, func(t *testing.T, want trained) {
			m := must(imported([]byte(want.Model), []byte(want.Range)))
			if !slices.Equal(labelsOf(m, rows), want.Labels) {
				t.Error("the labels differ")
			}
			if gap := modeltest.Gap(modeltest.Probabilities(m, rows), want.Probabilities); want.Probabilities != nil && !(gap < 2e-5) {
				t.Errorf("the probabilities differ by %g", gap)
			}
		}, func(t *testing.T) trained { return train(t, c.classes, "-l 0", c.flags) })
	}
}

func TestImportedRegressionsAgreeWithSVMPredict(t *testing.T) {
	for name, flags := range map[string]string{"svr": "-s 3 -b 1 -c 9", "nu-svr": "-s 4 -t 0"} {
		reference.Check(t, name, func(t *testing.T, want trained) {
			// The targets, from -1 to 30, were scaled to lie from 2 to 4.
			values := numbers(want.Labels)
			for i, v := range values {
				values[i] = (v-2)*15.5 - 1
			}
			m := must(imported([]byte(want.Model), []byte(want.Range)))
			if gap := modeltest.Gap(modeltest.Probabilities(m, fewRows(1, 5).X), values); !(gap < 1e-3) {
				t.Errorf("the values differ by %g", gap)
			}
		}, func(t *testing.T) trained { return train(t, 5, "-y 2 4", flags) })
	}
}

func TestSVMPredictAgreesWithExportedRegressions(t *testing.T) {
	w := newWorkbench(t)
	for _, kind := range []string{"linear", "rbf"} {
		m, rows := modeltest.Train(t, kind, 1, 0), modeltest.Rows(1, 1)
		scaled := w.write("scaled", w.run("svm-scale", "-r", w.write("range", ExportRange(m.Transform)), w.data(rows)))
		theirs := numbers(w.predict(scaled, w.write("model", must(exported(m)))))
		if gap := modeltest.Gap(theirs, modeltest.Probabilities(m, rows.X)); !(gap < 1e-4) {
			t.Errorf("%s: the values differ by %g", kind, gap)
		}
	}
}

func TestExportsComeBack(t *testing.T) {
	for _, kind := range []string{"linear", "rbf"} {
		for _, outputs := range []int{1, 4} {
			m, rows := modeltest.Train(t, kind, outputs, 0), modeltest.Rows(1, outputs).X
			file := must(Read(bytes.NewReader(must(exported(m)))))
			file.Coupling = svm.Votes
			back := *m
			back.Transform = must(ReadRange(bytes.NewReader(ExportRange(m.Transform)), 0)).Transform
			back.Classifier = must(file.Classifier(m.Width()))
			if gap := modeltest.Gap(modeltest.Probabilities(&back, rows), modeltest.Probabilities(m, rows)); !(gap < 2e-5) {
				t.Errorf("%s with %d outputs: they differ by %g", kind, outputs, gap)
			}
		}
	}
}

func TestSparseModelsAreRefusedBeforeTheyAreMadeDense(t *testing.T) {
	header, _, _ := strings.Cut(strings.NewReplacer("total_sv 2", "total_sv 120", "nr_sv 1 1", "nr_sv 60 60").Replace(smallModel), "SV\n")
	file := must(Read(strings.NewReader(header + "SV\n" + strings.Repeat("1 1:1 1000000:1\n", 120))))
	var err error
	if took := testenv.Allocated(func() { _, err = file.Classifier(file.Inputs) }); !strings.Contains(fmt.Sprint(err), "too sparse") || took > 1<<20 {
		t.Errorf("%d bytes were allocated, and the error is %v", took, err)
	}
}

func TestWhatCannotBeExpressedIsRefused(t *testing.T) {
	small := modeltest.Train(t, "linear", 2, 3)
	small.Classifier = must(small.Classifier.(*svm.Linear).Quantize(nil))
	for cause, m := range map[string]*model.Model{"only SVMs": modeltest.Train(t, "relu", 2, 0), "int8": small} {
		if _, err := exported(m); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
	if ExportRange(small.Transform) != nil {
		t.Error("a soft limit was written as a range")
	}
}

func TestLabels(t *testing.T) {
	for classes, want := range map[string]string{"7 -1 0": "7 -1 0", "2 x": "1 2", "01 1": "1 2", "5 4294967296": "1 2"} {
		if got := strings.Join(Labels(strings.Fields(classes)), " "); got != want {
			t.Errorf("%s became %s, want %s", classes, got, want)
		}
	}
}

const (
	smallModel = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.1\nlabel 1 -1\nnr_sv 1 1\nSV\n1 1:0.5 2:1 \n-1 2:-1.25 \n"
	smallRange = "x\n-1 1\n1 0 4\n2 -3 9\n"
)

func TestWindowsTextReadsAlike(t *testing.T) {
	windows := func(text string) []byte { return []byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n") }
	got, want := must(imported(windows(smallModel), windows(smallRange))), must(imported([]byte(smallModel), []byte(smallRange)))
	if rows := []float32{1, 2}; modeltest.Gap(modeltest.Probabilities(got, rows), modeltest.Probabilities(want, rows)) != 0 {
		t.Error("the probabilities differ")
	}
}

func TestAWholeLastLineNeedsNoLineBreak(t *testing.T) {
	if _, err := Read(strings.NewReader(strings.TrimSuffix(smallModel, "\n"))); err != nil {
		t.Error(err)
	}
}

func ExampleRead() {
	file, err := Read(strings.NewReader(smallModel))
	if err != nil {
		panic(err)
	}
	classifier, err := file.Classifier(file.Inputs)
	fmt.Println(file.Labels, classifier.Inputs(), err)
	// Output: [1 -1] 2 <nil>
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	for _, c := range []struct{ old, bad, cause string }{
		{"rbf", "polynomial", `"polynomial"`},
		{"c_svc", "one_class", `"one_class"`},
		{"c_svc", "epsilon_svr", "no label"},
		{"x\n", "y\n0 1\n2\nx\n", "two lines of two"},
		{"svm_type", "solver_type", "LIBLINEAR"},
		{"svm_type", "+1", "not a LIBSVM model"},
		{"gamma 0.5\n", "", "gamma"},
		{"gamma 0.5", "gamma 0,5", `line 3: "0,5"`},
		{"nr_class 2", "nr_class 99999", "from 2 to 256"},
		{"total_sv 2", "total_sv 99999999999", "total_sv"},
		{"nr_sv 1 1", "nr_sv 1 2", "adds up to 3"},
		{"label 1 -1", "label 1 1", "repeated"},
		{"rho 0.1", "rho 0.1\nprobA 1", "calibration offsets"},
		{"1:0.5 2:1", "2:0.5 1:1", "line 10: the next feature's index"},
		{"2:1 ", "2000000000:1", "to 1048576"},
		{"2:1 ", "2:nan", "finite"},
		{"-1 2:-1.25 \n", "", "after 1 of its 2"},
		{".25 \n", ".2", "cut short"},
		{"2:-1.25 \n", "1:3 ", "cut short"},
		{".25 \n", "\n1 1:1\n", "more vectors"},
		{"x\n", "", "not a range file"},
		{"2 -3 9", "2 -3", "line 4"},
	} {
		_, err := imported([]byte(strings.Replace(smallModel, c.old, c.bad, 1)), []byte(strings.Replace(smallRange, c.old, c.bad, 1)))
		if !strings.Contains(fmt.Sprint(err), c.cause) {
			t.Errorf("with %q, want an error about %q, got %v", c.bad, c.cause, err)
		}
	}
}

func TestClaimsAreNotAllocated(t *testing.T) {
	text := strings.NewReplacer("total_sv 2", "total_sv 100000000", "nr_sv 1 1", "nr_sv 1 99999999").Replace(smallModel)
	var err error
	took := testenv.Allocated(func() { _, err = Read(strings.NewReader(text)) })
	if !strings.Contains(fmt.Sprint(err), "after 2 of its 100000000") || took > 1<<20 {
		t.Errorf("%d bytes were allocated, and the error is %v", took, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(smallModel), []byte(smallRange))
	f.Add(must(exported(modeltest.Train(f, "linear", 3, 0))), []byte("y\n0 1\n2 3\n"+smallRange))
	f.Fuzz(func(_ *testing.T, text, scaling []byte) {
		if m, err := imported(text, scaling); err == nil {
			modeltest.Probabilities(m, make([]float32, m.Width()))
		}
	})
}

func exported(m *model.Model) ([]byte, error) {
	var file bytes.Buffer
	err := Export(&file, m)
	return file.Bytes(), err
}
