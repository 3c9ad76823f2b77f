package dashboard

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/prometheus/procfs"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
)

// metricsHandler reads the session's status at each scrape, so that keeping
// metrics costs the live loop nothing.
func metricsHandler(status func() live.Status) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		m := &metrics{named: map[string]*bytes.Buffer{}}
		m.session(status())
		m.process()
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		m.write(w)
	}
}

func (m *metrics) session(s live.Status) {
	for _, health := range []monitor.Health{monitor.OK, monitor.Drift, monitor.Fault} {
		m.flag("spindle_health", "1 for the present health.", s.Health == health, "health", health.String())
	}
	m.flag("spindle_source_up", "Whether samples are arriving.", s.Outage == "")
	m.add("spindle_frames_total", "Frames received.", float64(s.Frames))
	m.add("spindle_lost_frames_total", "Frames that the source lost.", float64(s.Lost))
	for c, e := range s.Electrodes {
		// Names can repeat, so the number is what tells channels apart.
		labels := []string{"channel", strconv.Itoa(c + 1), "name", e.Name}
		m.flag("spindle_electrode_fault", "Whether the channel is off, flat or railed.", e.Fault() != "", labels...)
		if e.Unit != "" {
			continue // the rest are in volts
		}
		m.add("spindle_signal_rms_volts", "RMS of the channel's last second.", float64(e.Microvolts)/1e6, labels...)
		for _, band := range live.Bands() {
			if power, ok := e.Bands[band.Name]; ok {
				m.add("spindle_band_power_volts_squared", "Power of a rhythm in the channel's last second.", float64(power)/1e12, append(labels, "band", band.Name)...)
			}
		}
	}
	m.flag("spindle_recording", "Whether a recording is under way.", s.Recording.On)
	m.flag("spindle_recording_failing", "Whether the disk is refusing the recording.", s.Recording.On && s.Recording.Problem != "")
	m.add("spindle_recording_lost_frames_total", "Frames received but not recorded.", float64(s.Recording.Lost))
	if s.Recording.FreeBytes >= 0 {
		m.add("spindle_disk_free_bytes", "Space left where recordings go.", float64(s.Recording.FreeBytes))
	}
	for _, o := range s.Outputs {
		m.flag("spindle_output_up", "Whether the output is delivering.", o.Problem == "", "output", o.Name)
		m.add("spindle_output_dropped_total", "Decisions that the output had no room for.", float64(o.Dropped), "output", o.Name)
	}
	if s.Model != nil {
		m.model(s.Model)
	} else if s.NoModel != "" {
		m.flag("spindle_model_file_refused", refusedHelp, true)
	}
}

const refusedHelp = "Whether the model file is one that cannot be used."

func (m *metrics) model(s *live.ModelStatus) {
	m.add("spindle_decisions_total", "Windows classified.", float64(s.Decisions))
	m.add("spindle_unclassified_frames_total", "Frames skipped because the model fell behind.", float64(s.Skipped))
	m.add("spindle_model_loads_total", "Models taken up.", float64(s.Loads))
	m.flag("spindle_model_file_refused", refusedHelp, s.Problem != "")
	m.add("spindle_model_info", "The model in use.", 1, "id", s.ID, "name", s.Name)
	if s.Target == "" {
		m.flag("spindle_state_unknown", "Whether no class is certain enough to be the state.", s.State == model.Unknown)
	}
	for _, class := range s.Classes {
		m.flag("spindle_state", "1 for the class that is the present state.", s.State == class, "class", class)
	}
	if s.Decided {
		m.decision(s)
	}
}

func (m *metrics) decision(s *live.ModelStatus) {
	for i, class := range s.Classes {
		m.add("spindle_probability", "The class's probability in the latest window.", float64(s.Probabilities[i]), "class", class)
	}
	if s.Value != nil {
		m.add("spindle_value", "A regression's present estimate, in its target's units.", float64(*s.Value), "target", s.Target)
	}
	if s.Locked {
		m.add("spindle_marker_info", "The marker of a locked model's latest decision.", 1, "marker", s.Marker)
	}
	if s.ExpectedAccuracy > 0 {
		m.add("spindle_expected_accuracy_ratio", "The share of recent decisions that is estimated to be right.", float64(s.ExpectedAccuracy))
	}
	for i, l := range s.Layers {
		layer := []string{"layer", strconv.Itoa(i + 1)}
		m.add("spindle_layer_entropy_nats", "The layer's entropy in the latest window.", float64(l.Entropy), layer...)
		m.add("spindle_layer_baseline_low_nats", "The bottom of the entropy's usual band.", float64(l.Low), layer...)
		m.add("spindle_layer_baseline_high_nats", "The top of the entropy's usual band.", float64(l.High), layer...)
		m.add("spindle_layer_pooled_entropy_nats", "Entropy pooled over recent windows.", float64(l.Pooled), layer...)
		m.add("spindle_layer_divergence_nats", "KL divergence of recent windows from the baseline.", float64(l.KL), layer...)
		m.add("spindle_layer_dead_ratio", "The share of units that recent windows left silent.", float64(l.Dead), layer...)
		m.add("spindle_layer_distance", "How far the layer's output lies from the training data.", float64(l.Distance), layer...)
	}
}

// process gives the series that Prometheus's own client does. One that cannot be read is left out.
func (m *metrics) process() {
	self, err := procfs.Self()
	if err != nil {
		return
	}
	if stat, err := self.Stat(); err == nil {
		m.add("process_cpu_seconds_total", "User and system time spent.", stat.CPUTime())
		m.add("process_virtual_memory_bytes", "Virtual memory in use.", float64(stat.VirtualMemory()))
		m.add("process_resident_memory_bytes", "Resident memory in use.", float64(stat.ResidentMemory()))
		if start, err := stat.StartTime(); err == nil {
			m.add("process_start_time_seconds", "When the process started, in Unix time.", start)
		}
	}
	if open, err := self.FileDescriptorsLen(); err == nil {
		m.add("process_open_fds", "File descriptors in use.", float64(open))
	}
	if limits, err := self.Limits(); err == nil {
		m.add("process_max_fds", "The limit on file descriptors.", float64(limits.OpenFiles))
		m.add("process_virtual_memory_max_bytes", "The limit on virtual memory.", float64(limits.AddressSpace))
	}
	if network, err := self.Netstat(); err == nil && network.InOctets != nil && network.OutOctets != nil {
		m.add("process_network_receive_bytes_total", "Bytes received in the process's network namespace.", *network.InOctets)
		m.add("process_network_transmit_bytes_total", "Bytes sent from the process's network namespace.", *network.OutOctets)
	}
}
