package mqtt_test

import (
	"fmt"

	"github.com/spindle-eeg/spindle/device/outputs/mqtt"
)

func ExampleNew() {
	// It connects once a session runs with it among its outputs.
	output, err := mqtt.New(mqtt.Options{Broker: "mqtts://broker.local", Topic: "ward/bed-4"})
	fmt.Println(output.Status().Name, err)
	_, err = mqtt.New(mqtt.Options{Broker: "broker.local"})
	fmt.Println(err)
	// Output:
	// mqtt <nil>
	// the broker must be mqtts://HOST[:PORT], or mqtt://HOST[:PORT] for no TLS
}
