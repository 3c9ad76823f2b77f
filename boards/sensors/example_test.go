package sensors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spindle-eeg/spindle/boards/sensors"
)

func Example() {
	table := append(sensors.Shields(), sensors.Sim())
	config := sensors.Config{Source: "sim", SensorNames: []string{"O1", "O2"}}
	source, err := table.Open(context.Background(), config, sensors.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	fmt.Println(source.Info().Names(), source.Info().Rate)

	_, err = table.Find("cyton:/dev/ttyUSB0")
	fmt.Println(err)
	// Output:
	// [O1 O2] 250
	// unknown source cyton:/dev/ttyUSB0: this program has pieeg, pieeg-16, sim
}
