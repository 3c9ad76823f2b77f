package monitor_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/quality"
)

func ExampleMonitor() {
	m := monitor.New(nil, []string{"C3", "O1", "O2"})
	report := m.Observe(&monitor.Observation{Findings: quality.Findings{Readings: make([]quality.Reading, 3), LeadOff: 0b110}})
	fmt.Printf("%v (%s)\n", report.Health, report.Cause)
	// Output: fault (O1, O2: electrode off)
}
