package gather

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spindle-eeg/spindle/device"
)

// Channels describes the first of a sensor's inputs by the given names or, with
// none, all of them as Ch1, Ch2 and so on.
func Channels(names []string, inputs int, scale device.Scale) ([]device.Channel, error) {
	if len(names) > inputs {
		return nil, fmt.Errorf("%d channel names were given, but the sensor has room for %d", len(names), inputs)
	}
	if len(names) == 0 {
		names = make([]string, inputs)
		for c := range names {
			names[c] = "Ch" + strconv.Itoa(c+1)
		}
	}
	var channels []device.Channel
	for c, name := range names {
		name = strings.TrimSpace(name)
		if name == "" {
			return nil, fmt.Errorf("the name of channel %d is empty", c+1)
		}
		if slices.ContainsFunc(channels, func(c device.Channel) bool { return strings.EqualFold(c.Name, name) }) {
			return nil, fmt.Errorf("two channels are named %q", name)
		}
		channels = append(channels, device.Channel{Name: name, Scale: scale})
	}
	return channels, nil
}
