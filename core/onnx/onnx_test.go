package onnx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spindle-eeg/spindle/core/internal/modeltest"
	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func must[T any](value T, err error) T { return modeltest.Must(value, err) }

func everyKind(tb testing.TB) map[string]*model.Model {
	models := map[string]*model.Model{}
	for _, kind := range []string{"relu", "leaky-relu", "sigmoid", "tanh", "linear", "rbf"} {
		models[kind+"-2"], models[kind+"-5-limited"] = modeltest.Train(tb, kind, 2, 0), modeltest.Train(tb, kind, 5, 3)
		models[kind+"-regression"] = modeltest.Train(tb, kind, 1, 3)
	}
	for classes, coupling := range map[int]svm.Coupling{2: svm.Sigmoid, 4: svm.LeastSquares} {
		m := modeltest.Train(tb, "rbf", classes, 3)
		p := m.Classifier.(*svm.RBF).Params()
		p.Coupling = coupling
		m.Classifier, models[string(coupling)] = must(svm.NewRBF(p)), m
	}
	prepared := modeltest.Train(tb, "rbf", 3, 0)
	prepared.Transform.Fill, prepared.Transform.Projection = map[int]float32{2: 30}, prepared.Transform.Scale
	models["filled-and-projected"] = prepared
	// Taken as pairwise, three classes' weights make votes that go round in circles.
	pairwise := modeltest.Train(tb, "linear", 3, 0)
	p := pairwise.Classifier.(*svm.Linear).Params()
	p.Pairwise = true
	pairwise.Classifier = must(svm.NewLinear(p))
	models["pairwise"], models["rbf-cancelling"] = pairwise, cancelling(tb)
	return models
}

// cancelling returns an SVM like those of a large C and a wide kernel: each class's
// terms add up to thousands, and their difference decides.
func cancelling(tb testing.TB) *model.Model {
	const each = 2000
	m := modeltest.Train(tb, "rbf", 2, 0)
	random, vectors := rand.New(rand.NewPCG(1, 2)), make([]float32, 2*each*m.Width())
	for i := range vectors {
		vectors[i] = float32(random.NormFloat64())
	}
	m.Classifier = must(svm.NewRBF(svm.RBFParams{Inputs: m.Width(), Vectors: vectors, Expansion: svm.Expansion{
		Gamma: 0.001, Counts: []int{each, each}, Rho: []float32{0}, Calibration: svm.Uncalibrated(2),
		Coefficients: append(slices.Repeat([]float32{5}, each), slices.Repeat([]float32{-5}, each)...),
	}}))
	return m
}

func TestOnlyCancellingSumsTakeDoubles(t *testing.T) {
	if !UsesDoubles(cancelling(t)) || UsesDoubles(modeltest.Train(t, "rbf", 3, 0)) || UsesDoubles(modeltest.Train(t, "relu", 2, 0)) {
		t.Error("float64 went to the wrong models")
	}
}

func TestClaimsAreNotAllocated(t *testing.T) {
	file := changed(modeltest.Train(t, "relu", 3, 0), func(g *graph.Model) { g.Constants[2].Dims = []int64{10_000, 10_000} })
	for _, file := range [][]byte{file, {0x3a, 0xff, 0xff, 0xff, 0x7f}} {
		var err error
		if took := testenv.Allocated(func() { _, err = Import(file, Options{}) }); err == nil || took > 1<<20 {
			t.Errorf("%d bytes were allocated, and the error is %v", took, err)
		}
	}
}

func saved(m *model.Model) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}

func TestExportsComeBackUnchanged(t *testing.T) {
	for name, m := range everyKind(t) {
		if back, err := Import(must(Export(m)), Options{}); err != nil || !bytes.Equal(saved(back.Model), saved(m)) {
			t.Errorf("%s came back as another model: %v", name, err)
		}
	}
}

func TestONNXRuntimeAgrees(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	python, folder, models := testenv.Python(t, "onnx", "onnxruntime"), t.TempDir(), everyKind(t)
	rows := modeltest.Rows(1, 5).X
	rows[10], rows[20] = 1e4, -1e4
	for name, m := range models {
		must(0, os.WriteFile(filepath.Join(folder, name+".onnx"), must(Export(m)), 0o600))
		must(0, os.WriteFile(filepath.Join(folder, name+".json"), must(json.Marshal(rows)), 0o600))
	}
	var answers map[string]struct {
		Probabilities []float32
		Labels        []int
	}
	must(0, json.Unmarshal(testenv.Run(t, python, "testdata/run.py", folder), &answers))
	for name, m := range models {
		gap := modeltest.Gap(answers[name].Probabilities, modeltest.Probabilities(m, rows))
		t.Logf("%s: %.1e", name, gap)
		if !(gap <= 1e-4) || m.Target == "" && !slices.Equal(answers[name].Labels, modeltest.Labels(m, rows)) {
			t.Errorf("%s: the labels differ, or the probabilities do by %g", name, gap)
		}
		if back, err := Import(must(os.ReadFile(filepath.Join(folder, name+".onnx"))), Options{}); err != nil || !bytes.Equal(saved(back.Model), saved(m)) {
			t.Errorf("%s, saved again by Python, came back as another model: %v", name, err)
		}
	}
}

// A converted is what skl2onnx wrote, and what ONNX Runtime made of some rows.
type converted struct {
	File    []byte
	Refusal string `json:",omitempty"`
	// Columns lists the named inputs that are in use.
	Columns, Classes, Labels []string `json:",omitempty"`
	// Outputs holds probabilities or values, and Missing the indices in Rows that are NaN.
	Rows, Outputs []float32 `json:",omitempty"`
	Missing       []int     `json:",omitempty"`
}

func (p converted) check(t *testing.T, name string) {
	got, err := Import(p.File, Options{})
	if err != nil || p.Refusal != "" {
		if p.Refusal == "" || !strings.Contains(fmt.Sprint(err), p.Refusal) {
			t.Errorf("%s: got the error %v, want %q", name, err, p.Refusal)
		}
		return
	}
	if !slices.Equal(got.Columns, p.Columns) || !slices.Equal(got.Classes, p.Classes) || got.Uncalibrated != (p.Outputs == nil) {
		t.Fatalf("%s: got the columns %q and classes %q", name, got.Columns, got.Classes)
	}
	rows := slices.Clone(p.Rows)
	for _, i := range p.Missing {
		rows[i] = float32(math.NaN())
	}
	for row, class := range modeltest.Labels(got.Model, rows) {
		if p.Labels != nil && got.Classes[class] != p.Labels[row] {
			t.Errorf("%s: row %d is %s, want %s", name, row, got.Classes[class], p.Labels[row])
		}
	}
	if gap := modeltest.Gap(modeltest.Probabilities(got.Model, rows), p.Outputs); p.Outputs != nil && !(gap <= 5e-5) {
		t.Errorf("%s: the outputs differ by %g", name, gap)
	}
	stored := must(model.Read(bytes.NewReader(saved(got.Model)))).NewRowStream(model.Smoothing{})
	for row := range slices.Chunk(rows, got.Width()) {
		d, want := stored.Decide(row), modeltest.Probabilities(got.Model, row)
		if d.Cause != "" || !slices.Equal(d.Probabilities, want) && d.Value != want[0] {
			t.Errorf("%s, once stored, decides %+v, want %v", name, d, want)
		}
	}
	if back, err := Import(must(Export(got.Model)), Options{}); err != nil || !bytes.Equal(saved(back.Model), saved(got.Model)) {
		t.Errorf("%s, exported, came back as another model: %v", name, err)
	}
}

func TestImportsScikitLearnPipelinesAsONNXRuntimeRunsThem(t *testing.T) {
	reference.Check(t, "pipelines", func(t *testing.T, pipelines map[string]converted) {
		for name, p := range pipelines {
			p.check(t, name)
		}
	}, func(t *testing.T) (pipelines map[string]converted) {
		python := testenv.Python(t, "skl2onnx", "onnxruntime", "pandas")
		must(0, json.Unmarshal(testenv.Run(t, python, "testdata/pipelines.py"), &pipelines))
		return pipelines
	})
}

func storedPipelines() (pipelines map[string]converted) {
	must(0, json.Unmarshal(must(os.ReadFile("testdata/pipelines.json")), &pipelines))
	return pipelines
}

func TestNamedInputsAreFoundAmongKnownFeatures(t *testing.T) {
	p := storedPipelines()["frame"]
	features := append([]string{"other"}, p.Columns...)
	slices.Reverse(features)
	rows := append([]float32{99}, p.Rows[:len(p.Columns)]...)
	slices.Reverse(rows)
	got := must(Import(p.File, Options{Columns: features}))
	if gap := modeltest.Gap(modeltest.Probabilities(got.Model, rows), p.Outputs[:len(got.Classes)]); !(gap <= 5e-5) {
		t.Errorf("the probabilities differ by %g", gap)
	}
	if _, err := Import(p.File, Options{Columns: features[1:]}); !strings.Contains(fmt.Sprint(err), "it lacks") {
		t.Errorf("with a feature missing: %v", err)
	}
}

func TestALoneScoreIsAValueUnlessTwoClassesAreAskedFor(t *testing.T) {
	m, rows := modeltest.Train(t, "relu", 1, 0), modeltest.Rows(1, 1).X
	file := changed(m, func(g *graph.Model) { g.Metadata, g.Producer = nil, "pytorch" })
	value, two := must(Import(file, Options{})), must(Import(file, Options{TwoClasses: true}))
	if gap := modeltest.Gap(modeltest.Probabilities(value.Model, rows), modeltest.Probabilities(m, rows)); !(gap < 1e-5) || value.Target == "" || !value.LoneScore {
		t.Errorf("as a regression of %q, the values differ by %g", value.Target, gap)
	}
	if len(two.Classes) != 2 || two.Target != "" {
		t.Errorf("as a classifier it has the classes %q", two.Classes)
	}
}

func TestImportsWhatPyTorchAndScikitLearnWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	python, folder := testenv.Python(t, "torch", "onnxscript", "skl2onnx"), t.TempDir()
	var want struct {
		Rows  []float32
		Cases map[string]struct {
			Probabilities []float32
			Classes       []string
			Refusal       string
		}
	}
	must(0, json.Unmarshal(testenv.Run(t, python, "testdata/foreign.py", folder), &want))
	for name, c := range want.Cases {
		got, err := Import(must(os.ReadFile(filepath.Join(folder, name+".onnx"))), Options{Beside: os.DirFS(folder), TwoClasses: true})
		if err != nil || c.Refusal != "" {
			if c.Refusal == "" || !strings.Contains(fmt.Sprint(err), c.Refusal) {
				t.Errorf("%s: got the error %v, want %q", name, err, c.Refusal)
			}
			continue
		}
		if gap := modeltest.Gap(modeltest.Probabilities(got.Model, want.Rows), c.Probabilities); !(gap <= 1e-5) {
			t.Errorf("%s: the probabilities differ by %g", name, gap)
		}
		if got.Named != (c.Classes != nil) || got.Named && !slices.Equal(got.Classes, c.Classes) {
			t.Errorf("%s: the classes are %q, want %q", name, got.Classes, c.Classes)
		}
	}
	for _, beside := range []fstest.MapFS{{}, {"dynamo-logits.onnx.data": {Data: []byte("short")}}} {
		if _, err := Import(must(os.ReadFile(filepath.Join(folder, "dynamo-logits.onnx"))), Options{Beside: beside}); !strings.Contains(fmt.Sprint(err), ".onnx.data") {
			t.Errorf("without its weights: %v", err)
		}
	}
}

// changed returns a model's export after an edit.
func changed(m *model.Model, edit func(*graph.Model)) []byte { return edited(must(Export(m)), edit) }

func edited(file []byte, edit func(*graph.Model)) []byte {
	g := must(graph.Unmarshal(file, nil))
	edit(g)
	return g.Marshal()
}

func TestAChangedExportIsReadFromItsGraph(t *testing.T) {
	m := modeltest.Train(t, "relu", 3, 0)
	got := must(Import(changed(m, func(g *graph.Model) { g.Nodes[3].Op, g.Nodes[5].Op = "Tanh", "Tanh" }), Options{}))
	if got.Classifier.(*mlp.Network).Spec().Activation != mlp.Tanh || !slices.Equal(got.Classes, m.Classes) {
		t.Errorf("got %+v of %q", got.Classifier.(*mlp.Network).Spec(), got.Classes)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	network, machine := modeltest.Train(t, "relu", 3, 0), modeltest.Train(t, "rbf", 3, 0)
	good := must(Export(network))
	foreign := func(edit func(*graph.Model)) []byte {
		return changed(network, func(g *graph.Model) { g.Metadata = nil; edit(g) })
	}
	for cause, file := range map[string][]byte{
		"not an ONNX file":   []byte("svm_type c_svc\n"),
		"cut short":          good[:len(good)/2],
		"damaged":            nil,
		"(Gelu)":             foreign(func(g *graph.Model) { g.Nodes[3].Op = "Gelu" }),
		"limit of 512 MB":    foreign(func(g *graph.Model) { g.Constants[2].Dims = []int64{1 << 40, 1 << 40} }),
		"do not fit":         foreign(func(g *graph.Model) { g.Constants[2].Dims[0]++ }),
		"fixed number":       foreign(func(g *graph.Model) { g.Inputs[0].Dims[1] = 1 << 50 }),
		"2 inputs":           foreign(func(g *graph.Model) { g.Inputs = append(g.Inputs, graph.Value{Name: "more"}) }),
		"NaN":                foreign(func(g *graph.Model) { g.Nodes[1].Op = "Div" }),
		"choose one class":   foreign(func(g *graph.Model) { g.Nodes[7].Op, g.Outputs = "Sigmoid", g.Outputs[:1] }),
		"the limit is 2000":  foreign(func(g *graph.Model) { g.Nodes = slices.Repeat(g.Nodes, 300) }),
		"200000 parts":       bytes.Repeat([]byte{8, 1}, 300_000),
		"changed after Spin": changed(machine, func(g *graph.Model) { g.Nodes[0].Op = "Add" }),
	} {
		if _, err := Import(file, Options{}); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
	network.Classifier = must(network.Classifier.(*mlp.Network).Quantize(nil))
	if _, err := Export(network); !strings.Contains(fmt.Sprint(err), "export its original") {
		t.Errorf("exporting an int8 model: %v", err)
	}
}

// use runs whatever imports, since a file that passes its checks must not panic later.
func use(file []byte) {
	if got, err := Import(file, Options{Beside: fstest.MapFS{"weights": {Data: make([]byte, 64)}}}); err == nil {
		modeltest.Probabilities(got.Model, make([]float32, got.Width()))
	}
}

func FuzzImport(f *testing.F) {
	for _, kind := range []string{"leaky-relu", "linear", "rbf"} {
		f.Add(must(Export(modeltest.Train(f, kind, 3, 0))))
	}
	for _, path := range must(filepath.Glob("testdata/*.onnx")) {
		f.Add(must(os.ReadFile(path)))
	}
	for _, p := range storedPipelines() {
		f.Add(p.File)
	}
	f.Fuzz(func(_ *testing.T, file []byte) { use(file) })
}

// FuzzGraph rewires a sound graph, which changing its bytes seldom does.
func FuzzGraph(f *testing.F) {
	files, pipelines := [][]byte{must(Export(modeltest.Train(f, "relu", 2, 0)))}, storedPipelines()
	for _, name := range slices.Sorted(maps.Keys(pipelines)) {
		files = append(files, pipelines[name].File)
	}
	ops := slices.Concat(slices.Sorted(maps.Keys(rules)), helperOps)
	f.Add(uint8(0), []byte{3, 1, 4, 1, 5, 9, 2, 6})
	f.Fuzz(func(_ *testing.T, which uint8, edits []byte) {
		use(edited(files[int(which)%len(files)], func(g *graph.Model) {
			g.Metadata = nil
			for ; len(edits) >= 3; edits = edits[3:] {
				n, other := &g.Nodes[int(edits[0])%len(g.Nodes)], int(edits[2])
				switch edits[1] % 5 {
				case 0:
					n.Op = ops[other%len(ops)]
				case 1:
					n.Inputs = append(n.Inputs, g.Nodes[other%len(g.Nodes)].Outputs[0])
				case 2:
					names := []string{g.Inputs[0].Name}
					for _, c := range g.Constants {
						names = append(names, c.Name)
					}
					n.Inputs = append(n.Inputs, names[other%len(names)])
				case 3:
					n.Inputs = n.Inputs[:other%(len(n.Inputs)+1)]
				case 4:
					slices.Reverse(n.Inputs)
				}
			}
		}))
	})
}
