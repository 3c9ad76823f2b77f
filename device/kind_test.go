package device_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

func TestKindOf(t *testing.T) {
	for want, labels := range map[dataset.Kind]string{
		dataset.EEG:     "Fp1,Fc5.,Cz..,EEG Fpz-Cz,EEG(sec),C3-A2,C4:M1,C3M2,T8-P8-0,EEG FP1-REF,EEG 001,TP10,AFF5h,AFp1,FFT7h,TTP8h,TPP9h,FCC3h,CPP1h,OI1h,POL T1,RAW_TP9,EEG.AF3,EEGC4,EEG temporal",
		dataset.EOG:     "EOG horizontal,EOG(L),E1-M2,EEG LOC-REF,ROC-A1,VEOG",
		dataset.ECG:     "ECG,EEG EKG1-REF,ECG II,ECGII",
		dataset.EMG:     "EMG submental,Chin1-Chin2,L Leg,ChinEMG",
		dataset.Trigger: "Status,STI 014,MARKER,Event marker,DIG DTRIG,Stimulus,TTL,DIN1",
		dataset.Other:   "Resp oro-nasal,THOR RES,SaO2,SpO2,Temp rectal,CQ_AF3,POW.AF3.Theta,BAT,COUNTER,GYROX,EEG PHOTIC-REF,POL DC01,Respiration,Thoracic,Abdominal,Oxygen",
		"":              ",ch1,EXG1,A1,B12,C17,E1,POL X1,left,CO2",
	} {
		for label := range strings.SplitSeq(labels, ",") {
			if got := device.KindOf(label); got != want {
				t.Errorf("%q is %q, want %q", label, got, want)
			}
		}
	}
}

func ExampleKindOf() {
	fmt.Println(device.KindOf("C3-A2"), device.KindOf("EEG EKG1-REF"))
	// Output: EEG ECG
}
