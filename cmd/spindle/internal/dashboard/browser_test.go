package dashboard

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a real browser")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-sync", true),
		// The page must work with no internet, and the browser has no business there.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// sees waits until a JavaScript expression is true.
func (b browser) sees(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	livetest.Eventually(b.t, expression, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression))
		return err == nil && holds
	})
}

func (b browser) reads(id, text string) {
	b.t.Helper()
	b.sees("document.getElementById(%q).textContent.includes(%q)", id, text)
}

func TestPageInChromium(t *testing.T) {
	b := startBrowser(t)
	s := serve(t, Flags{Token: token}, livetest.Model(t, markup, "closed"))
	s.Play(5 * time.Second)
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(s.url), chromedp.SendKeys("input[name=token]", token+"\r"))

	b.reads("state", markup)
	b.reads("health", "ok")
	b.reads("contact", "8 of 8 good")
	b.reads("disk", "B")
	for _, plot := range []string{"traces", "spectrum", "entropy"} {
		b.sees(`(c => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter(Boolean).length > 4000)(document.getElementById(%q))`, plot)
	}
	s.Play(10 * time.Second)
	b.reads("state", "closed")
	s.SetOutage(markup)
	b.reads("cause", "sensor: "+markup)
	b.reads("state", "unknown")
	s.SetOutage("")

	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	b.sees("document.documentElement.scrollWidth <= 360 && document.getElementById('cause').hidden")
	b.do(chromedp.Click("#record"))
	b.reads("record", "Stop recording")
	s.Play(time.Second)
	b.do(chromedp.SendKeys("#mark input", markup+"\r"))
	livetest.Eventually(t, "the marker", func() bool { m := s.Status().Marker; return m != nil && m.Text == markup })
	b.do(chromedp.Click("#record"))
	b.reads("recording", "not recording")

	b.do(chromedp.Click("#calibrate button"))
	b.sees("document.getElementById('cue-box').open")
	s.Play(4 * time.Second)
	b.reads("trial", "Trial 1 of 6")
	b.reads("cue", s.station.Status().Calibration.Cue)
	s.SetOutage("unplugged")
	b.reads("cue-fault", "sensor: unplugged")
	s.SetOutage("")
	s.Play(31 * time.Second)
	b.reads("outcome", "saved as")
	s.Play(3 * time.Second)
	b.reads("classes", "open")
	b.sees("!document.getElementById('injected') && !document.getElementById('cue-box').open")

	must(t, s.Stop())
	b.reads("health", "offline")
}
