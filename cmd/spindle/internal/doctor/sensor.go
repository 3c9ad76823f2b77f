package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spindle-eeg/spindle/boards/sensors"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/sources"
	"github.com/spindle-eeg/spindle/device/ads1299"
)

// Sensor opens a source up to four times, which takes about ten seconds. Its
// error is the flags' or the context's: what is wrong with the sensor is a check.
// It also returns how many samples the source gives in a second, if it gives any.
func Sensor(ctx context.Context, f sources.Flags) (checks []Check, samples float64, _ error) {
	if f.Sensor().Virtual {
		f.Speed = 0
	}
	if sensesContact(f) && f.SensorLeadOff == nil {
		f.SensorLeadOff = new(true)
	}
	report := func(check Check) { checks = append(checks, check) }
	worn, err := capture(ctx, f, ads1299.Electrodes, 3)
	if err == nil {
		samples, err = worn.info.Rate*float64(len(worn.channels)), examine(ctx, f, worn, report)
	}
	failure, isPort := errors.AsType[*sensors.PortError](err)
	switch {
	case ctx.Err() != nil || errors.Is(err, sources.ErrUsage):
		return nil, 0, cmp.Or(ctx.Err(), err)
	case isPort:
		report(passed("ports", "%s", failure.Problem).but(Fail, failure.Fix))
	case err != nil:
		report(passed("sensor", "%v", err).but(Fail, "check that the sensor is on, and is connected as docs/sensors.md shows"))
	}
	return checks, samples, nil
}

func examine(ctx context.Context, f sources.Flags, worn *excerpt, report func(Check)) (err error) {
	if f.Sensor().Wired {
		report(passed("ports", "all are there, and this user may open them"))
	}
	if slices.Contains(f.Sensor().Keys, "drdy") {
		report(priority())
	}
	identity := ""
	if f.Sensor().ADS1299 {
		identity = "identifies itself as an ADS1299 and "
	}
	report(passed("sensor", "%s %sgives %s at %g Hz", worn.info.Name, identity, console.Count(len(worn.channels), "channel"), worn.info.Rate))
	report(worn.timing())
	if f.Sensor().ADS1299 {
		test, err := capture(ctx, f, ads1299.TestSignal, 1.024)
		if err != nil {
			return err
		}
		report(test.testSignal())
		shorted, err := capture(ctx, f, ads1299.Shorted, 1)
		if err != nil {
			return err
		}
		report(shorted.noise())
	}
	var current *excerpt
	if sensesContact(f) && *f.SensorLeadOff {
		if current, err = capture(ctx, f, ads1299.Impedance, 1.5); err != nil {
			return err
		}
	}
	// Without its amplifier's gain, an ADS1115 gives microvolts at the pin and not at the scalp.
	calibrated := f.Source != "ads1115" || f.SensorGain != 0
	if reference := worn.reference(); reference.Status != OK {
		report(reference)
		return nil // Every channel then shows the reference, and not its own contact.
	}
	for _, check := range worn.contacts(current, calibrated) {
		report(check)
	}
	return nil
}

func sensesContact(f sources.Flags) bool { return slices.Contains(f.Sensor().Keys, "sensor-lead-off") }
