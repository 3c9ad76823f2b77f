package dashboard

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
)

func metricsHandler(status func() station.Status) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(status), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// A compressor would hold more memory than the page it shrinks.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

// A collector reads the session's status at each scrape, so that keeping
// metrics costs the live loop nothing.
type collector func() station.Status

// Describe is silent, since the series change when another model is taken up.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (status collector) Collect(out chan<- prometheus.Metric) {
	s, m := status(), metrics(out)
	for _, health := range []monitor.Health{monitor.OK, monitor.Drift, monitor.Fault} {
		m.flag("health", "1 for the present health.", s.Health == health, "health", health.String())
	}
	m.flag("source_up", "Whether samples are arriving.", s.Outage == "")
	m.add("frames_total", "Frames received.", float64(s.Frames))
	m.add("lost_frames_total", "Frames that the source lost.", float64(s.Lost))
	for c, e := range s.Electrodes {
		// Names can repeat, so the number is what tells channels apart.
		labels := []string{"channel", strconv.Itoa(c + 1), "name", e.Name}
		m.flag("electrode_fault", "Whether the channel is off, flat or railed.", e.Fault() != "", labels...)
		m.add("signal_rms_volts", "RMS of the channel's last second.", float64(e.Microvolts)/1e6, labels...)
	}
	m.flag("recording", "Whether a recording is under way.", s.Recording.On)
	m.flag("recording_failing", "Whether the disk is refusing the recording.", s.Recording.Problem != "")
	m.add("recording_lost_frames_total", "Frames received but not recorded.", float64(s.Recording.Lost))
	if s.Recording.FreeBytes >= 0 {
		m.add("disk_free_bytes", "Space left where recordings go.", float64(s.Recording.FreeBytes))
	}
	for _, o := range s.Outputs {
		m.flag("output_up", "Whether the output is delivering.", o.Problem == "", "output", o.Name)
		m.add("output_dropped_total", "Decisions that the output had no room for.", float64(o.Dropped), "output", o.Name)
	}
	if s.Model != nil {
		m.model(s.Model)
	}
}

type metrics chan<- prometheus.Metric

func (m metrics) model(s *live.ModelStatus) {
	m.add("decisions_total", "Windows classified.", float64(s.Decisions))
	m.add("unclassified_frames_total", "Frames skipped because the model fell behind.", float64(s.Skipped))
	m.add("model_loads_total", "Models taken up.", float64(s.Loads))
	m.flag("model_file_refused", "Whether the model file has been replaced by one that cannot be used.", s.Problem != "")
	m.flag("state_unknown", "Whether no class is certain enough to be the state.", s.State == model.Unknown)
	for i, class := range s.Classes {
		m.flag("state", "1 for the class that is the present state.", s.State == class, "class", class)
		m.add("probability", "The class's probability in the latest window.", float64(s.Probabilities[i]), "class", class)
	}
	for i, l := range s.Layers {
		layer := []string{"layer", strconv.Itoa(i + 1)}
		m.add("layer_entropy_nats", "The layer's entropy in the latest window.", float64(l.Entropy), layer...)
		m.add("layer_baseline_low_nats", "The bottom of the entropy's usual band.", float64(l.Low), layer...)
		m.add("layer_baseline_high_nats", "The top of the entropy's usual band.", float64(l.High), layer...)
		m.add("layer_pooled_entropy_nats", "Entropy pooled over recent windows.", float64(l.Pooled), layer...)
		m.add("layer_divergence_nats", "KL divergence of recent windows from the baseline.", float64(l.KL), layer...)
		m.add("layer_dead_ratio", "The share of units that recent windows left silent.", float64(l.Dead), layer...)
		m.add("layer_distance", "How far the layer's output lies from the training data.", float64(l.Distance), layer...)
	}
}

// add sends one sample. Labels alternate between name and value.
func (m metrics) add(name, help string, value float64, labels ...string) {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	fixed := prometheus.Labels{}
	for i := 0; i < len(labels); i += 2 {
		fixed[labels[i]] = strings.ToValidUTF8(labels[i+1], "\ufffd")
	}
	m <- prometheus.MustNewConstMetric(prometheus.NewDesc("spindle_"+name, help, nil, fixed), kind, value)
}

func (m metrics) flag(name, help string, set bool, labels ...string) {
	value := 0.0
	if set {
		value = 1
	}
	m.add(name, help, value, labels...)
}
