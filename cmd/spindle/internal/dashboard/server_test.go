package dashboard

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/core/train"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
	"github.com/spindle-eeg/spindle/device/supervise"
)

var must = livetest.Must

// markup is a name that would do harm wherever it did not stay text.
const markup = `<img src=x id=injected>"\{}`

type site struct {
	*livetest.Rig
	url     string
	station *station.Station
	// token is the one that the server takes, and bearer what requests are sent with.
	token, bearer string
	// leadOff has a bit set for each electrode that is to be off.
	leadOff atomic.Uint64
}

type sensor interface {
	device.Source
	Status() supervise.Status
}

type looseSensor struct {
	sensor
	leadOff *atomic.Uint64
}

func (s looseSensor) Read(ctx context.Context, b *device.Block) error {
	err := s.sensor.Read(ctx, b)
	b.LeadOff = s.leadOff.Load()
	return err
}

func serve(t *testing.T, f Flags, file *live.ModelFile, changes ...func(*live.Options)) *site {
	t.Helper()
	f.Listen = cmp.Or(f.Listen, "0")
	st := &station.Station{}
	server, err := Listen(f, st)
	must(t, err)
	s := &site{url: server.URL, station: st, token: server.guard.token, bearer: f.Token}
	options := station.Options{
		Protocol: station.Protocol{Trials: 3, Trial: 5 * time.Second, Seed: 3},
		Training: quickly(3),
		Cue:      func(class string) { s.Source.Wearer.Cue(class) },
	}
	s.Rig = livetest.StartWith(t, func(ctx context.Context, source device.Source, o live.Options) (*live.Session, error) {
		o.Recorder.FileDuration = 20 * time.Second
		for _, change := range changes {
			change(&o)
		}
		err := st.Open(ctx, looseSensor{source.(sensor), &s.leadOff}, o, options)
		return st.Session, err
	}, live.Options{Model: file, Lossless: true, Outputs: []live.Output{server}})
	return s
}

func (s *site) open(t *testing.T, method, path, body string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	must(t, err)
	if s.bearer != "" {
		request.Header.Set("Authorization", "Bearer "+s.bearer)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

// quickly trains models that a Rig can keep step with.
func quickly(folds int) train.Options {
	return train.Options{
		Pipeline: pipeline.Spec{Window: livetest.Window, Hop: livetest.Hop}, Folds: folds,
		Recipe: train.Recipe{Model: train.LinearSVM, Features: features.EEG, C: 1},
	}
}

// lockedModel tells whether the eyes were closed in the second before each marker.
func lockedModel(t *testing.T) *live.ModelFile {
	t.Helper()
	m, _, err := train.Fit(t.Context(), livetest.Eyes(), quickly(train.NoValidation))
	must(t, err)
	m.Pipeline.Epoch, m.Smoothing = &dataset.Epoch{Start: -1}, model.Smoothing{}
	return &live.ModelFile{Path: "locked.safetensors", Model: m}
}

// regression gives a depth of 20 while the eyes are open, and 80 while they are closed.
func regression(t *testing.T) *model.Model {
	t.Helper()
	signal := livetest.Eyes().Recordings[0]
	signal.Spans = slices.Clone(signal.Spans)
	for i, span := range signal.Spans {
		signal.Spans[i].Class, signal.Spans[i].Value = 0, float32(20+60*span.Class)
	}
	m, _, err := train.Fit(t.Context(), &dataset.Set{Target: "depth", Recordings: []dataset.Recording{signal}}, quickly(train.NoValidation))
	must(t, err)
	return m
}

func (s *site) expect(t *testing.T, method, path, body string, code int, texts ...string) string {
	t.Helper()
	response := s.open(t, method, path, body)
	got, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(got), text) }) {
		t.Errorf("%s %s: got %d %s, want %d %q", method, path, response.StatusCode, got, code, texts)
	}
	return string(got)
}

func TestFaultsShowInHealthzAndMetricsWhileTheyLast(t *testing.T) {
	s := serve(t, Flags{}, livetest.Model(t))
	s.Play(3 * time.Second)
	s.expect(t, "GET", "healthz", "", 200, "ok")
	s.expect(t, "GET", "metrics", "", 200, `spindle_state{class="open"} 1`, "spindle_source_up 1", "spindle_frames_total 992",
		fmt.Sprintln("spindle_expected_accuracy_ratio", float64(s.Brief().Model.ExpectedAccuracy)))
	s.SetOutage("unplugged")
	s.expect(t, "GET", "healthz", "", 503, "fault: sensor: unplugged")
	s.expect(t, "GET", "metrics", "", 200, `spindle_health{health="fault"} 1`, "spindle_source_up 0", "spindle_state_unknown 1")
	s.SetOutage("")
	s.expect(t, "GET", "healthz", "", 200)
}

func TestPromtoolAcceptsTheMetricsAndTheAlerts(t *testing.T) {
	promtool := testenv.Program(t, "promtool")
	s := serve(t, Flags{}, livetest.Model(t, markup, "two\nlines"))
	must(t, s.StartRecording())
	s.Play(3 * time.Second)
	metrics := s.expect(t, "GET", "metrics", "", 200, `class="two\nlines"`, "process_resident_memory_bytes")
	check := exec.CommandContext(t.Context(), promtool, "check", "metrics")
	check.Stdin = strings.NewReader(metrics)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	const alerts = "../../../../docs/alerts.yml"
	testenv.Run(t, promtool, "check", "rules", alerts)
	testenv.Run(t, promtool, "test", "rules", "testdata/alerts_test.yml")
	rules, err := os.ReadFile(alerts)
	must(t, err)
	for name := range strings.FieldsFuncSeq(string(rules), func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		if strings.HasPrefix(name, "spindle_") && !strings.Contains(metrics, "# TYPE "+name+" ") {
			t.Errorf("an alert uses %s, which is not served", name)
		}
	}
}

func TestBandPowersNeedNoModel(t *testing.T) {
	s := serve(t, Flags{}, nil)
	s.Play(15 * time.Second)
	var status struct{ Electrodes []live.Electrode }
	must(t, json.Unmarshal([]byte(s.expect(t, "GET", "status", "", 200)), &status))
	// With the eyes closed, O1 has alpha of some tens of microvolts.
	bands := status.Electrodes[6].Bands
	if bands["alpha"] < 50 || bands["alpha"] < 5*bands["beta"] {
		t.Errorf("O1 has %v", bands)
	}
	s.expect(t, "GET", "metrics", "", 200, fmt.Sprintln(`spindle_band_power_volts_squared{channel="7",name="O1",band="alpha"}`, float64(bands["alpha"])/1e12))
}

func TestOnlyVoltagesAreShownInVolts(t *testing.T) {
	s := serve(t, Flags{}, nil)
	s.Play(3 * time.Second)
	status := s.Status()
	status.Electrodes = slices.Clone(status.Electrodes)
	for c := 1; c < len(status.Electrodes); c++ {
		status.Electrodes[c].Unit = "degC"
	}
	answer := httptest.NewRecorder()
	metricsHandler(func() live.Status { return status })(answer, nil)
	if metrics := answer.Body.String(); strings.Count(metrics, "spindle_signal_rms_volts{") != 1 || strings.Count(metrics, "spindle_electrode_fault{") != 8 {
		t.Errorf("with one voltage in 8:\n%s", metrics)
	}
	analyser := newAnalyser(s.station)
	if slices.Equal(analyser.estimate(status.Electrodes).Decibels, analyser.estimate(s.Status().Electrodes).Decibels) {
		t.Error("the spectrum takes in temperatures")
	}
}

func TestMetricsShowOnlyWhatAModelHasDecided(t *testing.T) {
	s := serve(t, Flags{}, lockedModel(t))
	s.Play(15 * time.Second)
	if metrics := s.expect(t, "GET", "metrics", "", 200, "spindle_decisions_total 0"); strings.Contains(metrics, "spindle_probability") || strings.Contains(metrics, "spindle_layer") {
		t.Errorf("before any decision:\n%s", metrics)
	}
	s.expect(t, "POST", "marker", `{"text":"tone"}`, 204)
	s.Play(time.Second)
	livetest.Eventually(t, "the decision", func() bool { return s.Brief().Model.Decided })
	s.expect(t, "GET", "status", "", 200, `"label":"closed"`, `"marker":"tone"`)
	s.expect(t, "GET", "metrics", "", 200, `spindle_marker_info{marker="tone"} 1`, "spindle_decisions_total 1", "spindle_probability")
}

func TestMetricsGiveARegressionsValueOnlyWhileItStands(t *testing.T) {
	s := serve(t, Flags{}, &live.ModelFile{Path: "depth.safetensors", Model: regression(t)})
	s.Play(18 * time.Second)
	value, _ := s.Value()
	metrics := s.expect(t, "GET", "metrics", "", 200, fmt.Sprintln(`spindle_value{target="depth"}`, float64(value)))
	if value < 60 || value > 100 || strings.Contains(metrics, "spindle_state") {
		t.Errorf("with the eyes closed:\n%s", metrics)
	}
	s.SetOutage("unplugged")
	if metrics := s.expect(t, "GET", "metrics", "", 200); strings.Contains(metrics, "spindle_value") {
		t.Errorf("with no signal:\n%s", metrics)
	}
}

func TestBrowsersThatStopReadingHoldNothingUp(t *testing.T) {
	s := serve(t, Flags{}, livetest.Model(t))
	must(t, s.StartRecording())
	for range 100 {
		socket, err := net.Dial("tcp", strings.Trim(strings.TrimPrefix(s.url, "http:"), "/"))
		must(t, err)
		defer socket.Close()
		fmt.Fprint(socket, "GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
	}
	s.Play(2 * time.Minute)
	must(t, s.Stop())
	if status := s.Brief(); status.Lost+status.Recording.Lost+status.Model.Skipped != 0 || status.Recording.Seconds < 120 {
		t.Errorf("%+v", status)
	}
}

func TestControlsAndTheirLimits(t *testing.T) {
	s := serve(t, Flags{}, nil)
	s.expect(t, "POST", "marker", `{"text":"early"}`, 422, "nothing is being recorded")
	s.expect(t, "GET", "record/start", "", 404)
	s.expect(t, "POST", "record/start", "", 204)
	s.Play(time.Second)
	s.expect(t, "POST", "marker", `{"text":"aura"}`, 204)
	s.expect(t, "POST", "marker", `{"text":"\u001b[2J"}`, 422, "plain UTF-8")
	s.expect(t, "POST", "marker", `text=aura`, 400)
	s.expect(t, "POST", "marker", `{"text":"`+strings.Repeat("x", maxBodyBytes)+`"}`, 413)
	s.expect(t, "POST", "calibration/start", `{"classes":["one"]}`, 422, "2 to 16 classes")
	s.expect(t, "POST", "calibration/start", `{"classes":["a","b"],"seconds":1e300}`, 422, "over an hour")
	s.expect(t, "POST", "calibration/plan", `{"classes":["a","b"],"trials":20,"seconds":1.5}`, 200, "40 trials in 1 min 3 s", "Act once")
	s.expect(t, "POST", "wearer", `{"code":"P07"}`, 422, "stop it first")
	s.expect(t, "POST", "record/stop", "", 204)
	s.expect(t, "POST", "wearer", `{"code":"Zoë 2"}`, 422, "one short word")
	s.expect(t, "POST", "wearer", `{"code":"Zoë"}`, 204)
	s.expect(t, "GET", "status", "", 200, `"text":"aura"`, `"on":false`, `.bdf"`)
	for range maxViewers {
		if code := s.open(t, "GET", "events", "").StatusCode; code != 200 {
			t.Fatalf("a viewer got %d", code)
		}
	}
	s.expect(t, "GET", "events", "", 503, "open already")
	s.expect(t, "GET", "healthz", "", 200)
}

func TestFeedShowsAlphaWhenTheEyesAreClosed(t *testing.T) {
	s := serve(t, Flags{}, nil)
	s.Play(19 * time.Second)
	line, err := bufio.NewReader(s.open(t, "GET", "events", "").Body).ReadString('\n')
	must(t, err)
	var got struct {
		Traces   []trace
		Spectrum spectrum
	}
	must(t, json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &got))
	// The electrodes' offsets of up to 20 mV must be gone, and O1's rhythm left.
	o1 := got.Traces[0].Channels[6]
	if peak := slices.Max(o1) / 10; peak < 40 || peak > 200 || got.Traces[0].Index+int64(len(o1)) != s.Status().Frames {
		t.Errorf("O1 peaks at %d µV, in %d samples from %d", peak, len(o1), got.Traces[0].Index)
	}
	const from = 10 // bands, to leave out the 1/f rise
	above := got.Spectrum.Decibels[from:]
	if hz := float64(from+slices.Index(above, slices.Max(above))) * got.Spectrum.Step; hz < 8 || hz > 12 {
		t.Errorf("the spectrum peaks at %v Hz", hz)
	}
}

func TestHTTPS(t *testing.T) {
	cert, key := livetest.Certificate(t)
	s := serve(t, Flags{TLSCert: cert, TLSKey: key}, nil)
	pem, err := os.ReadFile(cert)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	response, err := client.Get(s.url + "healthz")
	must(t, err)
	if response.Body.Close(); response.StatusCode != 200 || response.TLS == nil {
		t.Errorf("got %+v", response)
	}
}
