package table

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/input"
)

// seams lists a signal's gaps as "index+lost" and its breaks as "index|", and counts its frames.
func seams(t *testing.T, signal *device.Signal) (list string, frames int) {
	t.Helper()
	source, err := signal.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	err = device.Play(t.Context(), source, func(b *device.Block) error {
		if frames += b.Frames; b.Lost > 0 {
			list += fmt.Sprint(" ", b.Index-b.Lost, "+", b.Lost)
		} else if b.Break {
			list += fmt.Sprint(" ", b.Index, "|")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(list), frames
}

func TestCountersAndClocks(t *testing.T) {
	// A Ganglion sends one sample as packet 0, and then two in each of 101 to 200.
	ganglion := func(i int) any { return min(i%201, 1)*100 + (i%201+1)/2 }
	ticks := func(origin, step float64, each int) func(int) any {
		return func(i int) any { return strconv.FormatFloat(origin+float64(i/each*each)*step, 'f', -1, 64) }
	}
	for _, test := range []struct {
		name, header string
		first        func(i int) any
		// Rows from and up to these are lost.
		from, to int
		opts     Options
		rate     float64
		seams    string
	}{
		{"a counter that repeats", "n", ganglion, 481, 485, Options{}, 0, "481+4"},
		{"and a loss across its wrap", "n", ganglion, 599, 606, Options{}, 0, "599+7"},
		{"packets of twelve", "n", func(i int) any { return i / 12 % 64 }, 1200, 1224, Options{}, 0, "1200+24"},
		{"the end of a packet", "n", func(i int) any { return i / 12 % 64 }, 1207, 1212, Options{}, 0, "1207+5"},
		{"noon", "time", func(i int) any {
			return time.Date(2024, 1, 1, 11, 59, 50, 0, time.UTC).Add(time.Duration(i) * 10 * time.Millisecond).Format("3:04:05.00 PM")
		}, 1500, 1503, Options{}, 100, "1500+3"},
		{"a wrap at 25", "n", func(i int) any { return i % 25 }, 1020, 1030, Options{}, 0, "1020+10"},
		{"a count from 1", "n", func(i int) any { return 1 + i%255 }, 508, 512, Options{}, 0, "508+4"},
		{"16 bits that wrap once", "counter", func(i int) any { return (64000 + i) % 65536 }, 1534, 1539, Options{}, 0, "1534+5"},
		{"a counter that starts again", "counter", func(i int) any { return i % 1700 }, 0, 0, Options{}, 0, "1700|"},
		{"a new trial", "trial", func(i int) any { return i / 1000 }, 0, 0, Options{}, 0, "1000| 2000|"},
		{"blocks while the clock runs", "time,epoch", func(i int) any { return fmt.Sprint(float64(i)/128, ",", i/32) }, 0, 0, Options{}, 128, ""},
		{"epochs with their own times", "time,epoch", func(i int) any { return fmt.Sprint(float64(i%1000-20)/100, ",", i/1000) }, 0, 0, Options{}, 100, "1000| 2000|"},
		{"a new wearer while it runs", "time,subject", func(i int) any { return fmt.Sprint(float64(i)/100, ",", i/2000) }, 0, 0, Options{}, 100, "2000|"},
		{"a whole turn is lost", "time,n", func(i int) any { return fmt.Sprint(1600000000000+4*int64(i), ",", i%25) }, 1000, 1025, Options{}, 250, "1000+25"},
		{"a clock that is set", "time", func(i int) any { return fmt.Sprintf("%.2f", float64(i)/100+float64(i/2000)*2e9) }, 0, 0, Options{}, 100, "2000+200000000000"},
		{"a wild time", "time", func(i int) any { return float64(i)/100 + float64(i/2999)*1e30 }, 0, 0, Options{}, 100, "2999|"},
		{"microseconds that look like 2033", "timestamp", ticks(2e9, 1e6/256, 8), 1600, 1680, Options{}, 256, "1600+80"},
		{"nanoseconds that look like 2001", "timestamp", ticks(1e12, 1e9/500, 1), 700, 703, Options{}, 500, "700+3"},
		{"microseconds since boot", "boot", ticks(5e6, 4000, 1), 700, 703, Options{}, 250, "700+3"},
		{"minutes", "Time (min)", ticks(0, 1.0/60/250, 1), 700, 703, Options{}, 250, "700+3"},
		{"hours", "time_h", ticks(0, 1.0/3600/128, 1), 700, 703, Options{}, 128, "700+3"},
		{"days", "time", ticks(738000, 1.0/86400/128, 1), 700, 703, Options{}, 128, "700+3"},
		{"a crystal's ticks", "time", ticks(77, 32768.0/250, 1), 700, 703, Options{}, 0, "700+3"},
		{"and a rate for them", "time", ticks(77, 32768.0/250, 1), 700, 703, Options{Rate: 250}, 250, "700+3"},
		{"a rate against a guessed unit", "time", ticks(0, 4, 1), 700, 703, Options{Rate: 128}, 128, "700+3"},
		{"a model's rate against it", "time", ticks(0, 4, 1), 700, 703, Options{PreferRate: 128}, 250, "700+3"},
		{"a rate against a stated unit", "time_ms", ticks(0, 4, 1), 700, 703, Options{Rate: 128}, 250, "700+3"},
	} {
		file := mustOpen(t, save(t, lines(test.header+",Cz\n", 3000, func(i int) string {
			if i >= test.from && i < test.to {
				return ""
			}
			return fmt.Sprint(test.first(i), ",", hiss(i))
		})), test.opts)
		got, frames := seams(t, file.Signal)
		if info := file.Signal.Info; got != test.seams || info.Rate != test.rate || frames != 3000-test.to+test.from || len(info.Channels) != 1 {
			t.Errorf("%s: %d frames of %q at %g Hz with seams %.60q, want %g Hz with %q", test.name, frames, info.Names(), info.Rate, got, test.rate, test.seams)
		}
	}
}

func TestABreakOutlastsConversion(t *testing.T) {
	file := mustOpen(t, save(t, lines("trial,Cz,marker\n", 300, func(i int) string {
		return fmt.Sprint(i/100, ",", hiss(i), ",", map[int]int{250: 5}[i])
	})), Options{Rate: 100})
	source, err := file.Signal.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	again := mustOpen(t, save(t, written(t, func(w io.Writer) error { return WriteSignal(t.Context(), w, source, file.Signal.Events) })), Options{})
	for _, signal := range []*device.Signal{file.Signal, again.Signal} {
		if got, _ := seams(t, signal); got != "100| 200|" || fmt.Sprint(signal.Events) != "[{1 0 EDGE boundary} {2 0 EDGE boundary} {2.5 0 5}]" {
			t.Errorf("got %q and %v", got, signal.Events)
		}
	}
}

func TestCytonSDCard(t *testing.T) {
	samples := func(from, to, channels int) string {
		return lines("", to-from, func(i int) string {
			return fmt.Sprintf("%02X,00C350%s%s", (from+i)%256, strings.Repeat(",FF3CB0", channels-1), map[int]string{0: ",0010,FFE0,1F40"}[i%10])
		})
	}
	const footer = "\n%Total time mS:\n0000EA60\n%Over:\n00000001\n%block, uS\n00000010,00000900\n"
	for name, test := range map[string]struct {
		content, seams   string
		frames, channels int
	}{
		"whole":     {"%STOP AT\n%START AT\n000003E8\n" + samples(0, 600, 8) + footer + "\x00\x00\x00", "", 600, 8},
		"Daisy":     {samples(0, 600, 16), "", 600, 16},
		"edited":    {strings.ReplaceAll(samples(0, 600, 8), "\n", " \r"), "", 600, 8},
		"a loss":    {samples(0, 254, 8) + samples(259, 300, 8), "254+5", 295, 8},
		"a pause":   {samples(0, 100, 8) + "%STOP AT\n000003E8\n%START AT\n00000BB8\n" + samples(0, 50, 8), "100+500", 150, 8},
		"power cut": {samples(0, 100, 8) + "64,00C3" + strings.Repeat("\xff", input.MaxLine), "", 100, 8},
	} {
		file := mustOpen(t, save(t, test.content), Options{})
		got, frames := seams(t, file.Signal)
		// 50,000 counts of 4.5 V / 24 / (2²³ − 1)
		first, info := play(t, file).Samples[:2], file.Signal.Info
		if got != test.seams || frames != test.frames || len(info.Channels) != test.channels || info.Rate != 250 || math.Abs(float64(first[0])-1117.587) > 1e-3 || first[1] != -first[0] {
			t.Errorf("%s: %d frames of %d channels from %v, with seams %q", name, frames, len(info.Channels), first, got)
		}
	}
	if rate := mustOpen(t, save(t, samples(0, 9, 8)+"\n%SamplingFreq:\n001F4"+footer), Options{}).Signal.Info.Rate; rate != 500 {
		t.Errorf("a footer that states 500 Hz gives %g", rate)
	}
	if err := readAll(t, save(t, samples(0, 9, 8)+"09,00C3\n"+samples(10, 20, 8))); err == nil || !strings.Contains(err.Error(), "line 10") {
		t.Errorf("a damaged line gives %v", err)
	}
}
