package dashboard

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

var must = livetest.Must

// markup is a name that would do harm wherever it did not stay text.
const markup = `<img src=x id=injected>"\{}`

type site struct {
	*livetest.Rig
	url     string
	station *station.Station
}

func serve(t *testing.T, f Flags, file *live.ModelFile) *site {
	t.Helper()
	f.Listen = "0"
	st := &station.Station{Train: livetest.Train}
	server, err := Listen(f, st, station.Protocol{Trials: 3, Trial: 5 * time.Second})
	must(t, err)
	s := &site{url: server.URL, station: st}
	st.Cue = func(class string) { s.Source.Wearer.Cue(class) }
	s.Rig = livetest.StartWith(t, func(ctx context.Context, source device.Source, o live.Options) (*live.Session, error) {
		err := st.Open(ctx, source, o)
		return st.Session, err
	}, live.Options{Model: file, Lossless: true, Outputs: []live.Output{server}})
	return s
}

func (s *site) open(t *testing.T, method, path, body string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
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
	s.expect(t, "GET", "metrics", "", 200, `spindle_state{class="open"} 1`, "spindle_source_up 1", "spindle_frames_total 992")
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
	metrics := s.expect(t, "GET", "metrics", "", 200, `class="two\nlines"`)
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
	s.expect(t, "POST", "record/stop", "", 204)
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
