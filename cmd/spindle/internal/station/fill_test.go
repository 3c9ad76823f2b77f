package station

import (
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

func TestEveryTrialHoldsTwoWindowsWhereverTheyFall(t *testing.T) {
	const rate = 250
	for trial := shortestTrial; trial <= 10*time.Second; trial += 100 * time.Millisecond {
		p := Protocol{Trial: trial}
		spec := p.Fill(pipeline.Spec{}, rate).WithDefaults(dataset.Layout{Rate: rate}, 0)
		spare := int(p.Labelled()*rate/time.Second) - spec.Window
		if spare < 2*spec.Hop || trial >= 6*time.Second && spec.Hop != rate {
			t.Errorf("trials of %v have a window of %d frames every %d", trial, spec.Window, spec.Hop)
		}
	}
	if spec := (Protocol{Trial: longTrial}).Fill(pipeline.Spec{Hop: 300}, rate); spec.Hop != 300 {
		t.Errorf("the hop that was asked for became %d", spec.Hop)
	}
}
