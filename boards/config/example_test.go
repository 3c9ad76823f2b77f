package config_test

import (
	"fmt"
	"time"

	"github.com/spindle-eeg/spindle/boards/config"
	"github.com/spindle-eeg/spindle/boards/sensors"
)

func ExampleLoad() {
	var sensor sensors.Config
	var own struct {
		Duration time.Duration `toml:"duration"`
	}
	err := config.Load("testdata/night.toml", &sensor, &own)
	fmt.Println(sensor.Source, sensor.SensorNames, sensor.I2CAddress, *sensor.SensorLeadOff, own.Duration, err)
	// Output: ads1115 [O1 O2] 73 false 8h0m0s <nil>
}
