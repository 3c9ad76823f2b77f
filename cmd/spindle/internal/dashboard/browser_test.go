package dashboard

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/browsertest"
	"github.com/spindle-eeg/spindle/core/testenv"
	"github.com/spindle-eeg/spindle/device/live"
	"github.com/spindle-eeg/spindle/device/live/livetest"
)

// A tab is a page in Chromium. With SPINDLE_SCREENSHOTS set to a folder, it leaves pictures there.
type tab struct {
	t     *testing.T
	ctx   context.Context
	width int64
}

// inChromium runs a test at a desktop's size and at a phone's. Each call of open gives a new tab.
func inChromium(t *testing.T, test func(t *testing.T, open func(address string) tab)) {
	browser := browsertest.Start(t)
	must(t, chromedp.Do(browser))
	for _, size := range []string{"desktop", "phone"} {
		t.Run(size, func(t *testing.T) {
			test(t, func(address string) tab {
				ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
				t.Cleanup(cancel)
				p, viewport := tab{t, ctx, 1280}, chromedp.EmulateViewport(1280, 800)
				if size == "phone" {
					p.width, viewport = 360, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile)
				}
				p.do(viewport, chromedp.Navigate(address))
				return p
			})
		})
	}
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, steps...))
}

// sees waits until a JavaScript expression is true. In it, q finds an element.
func (p tab) sees(format string, args ...any) {
	p.t.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		if holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("(q => Boolean("+expression+"))(s => document.querySelector(s))")); holds {
			return
		}
	}
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	p.t.Fatalf("never saw %s (%v) in\n%q", expression, err, text)
}

func (p tab) reads(selector, text string) {
	p.t.Helper()
	p.sees("q(%q).checkVisibility() && q(%[1]q).textContent.includes(%q)", selector, text)
}

func (p tab) readsInTone(selector, text, tone string) {
	p.t.Helper()
	p.reads(selector+"[data-tone="+tone+"]", text)
}

// click presses a control once a finger on its middle would hit it. It aims and presses
// in one step, since a message that comes or goes in between would move the control.
func (p tab) click(selector string) {
	p.t.Helper()
	p.sees(`(control => {
		control.scrollIntoView({block: "center"}); // where no banner covers it
		const {x, y, width, height} = control.getBoundingClientRect();
		if (control.matches(":disabled") || !control.contains(document.elementFromPoint(x + width / 2, y + height / 2))) return false;
		control.focus();
		control.click();
		return true;
	})(q(%q))`, selector)
}

func (p tab) enter(selector, text string) {
	p.t.Helper()
	p.sees(`q(%q).checkVisibility() && !q(%[1]q).disabled && !q(%[1]q).closest("[inert]") && !(q(%[1]q).value = "")`, selector)
	p.do(chromedp.SendKeys(selector, text))
}

// looksRight checks that nothing is wider than the screen, and that no text has become markup.
func (p tab) looksRight(name string) {
	p.t.Helper()
	p.sees("document.documentElement.scrollWidth <= %d && !q('#injected')", p.width)
	if folder := os.Getenv("SPINDLE_SCREENSHOTS"); folder != "" {
		for suffix, take := range map[string]chromedp.Action[[]byte]{"": chromedp.CaptureScreenshot(), "-whole": chromedp.FullScreenshot(100)} {
			picture, err := chromedp.Run(p.ctx, take)
			must(p.t, err)
			must(p.t, os.WriteFile(filepath.Join(folder, filepath.Base(p.t.Name())+"-"+name+suffix+".png"), picture, 0o600))
		}
	}
}

// inked is JavaScript for how many pixels are drawn on in a column of a canvas.
func inked(canvas string, left, width int) string {
	return fmt.Sprintf(`q(%q).getContext("2d").getImageData(%d, 0, %d, 300).data.filter((v, i) => i %% 4 == 3 && v).length`, canvas, left, width)
}

func TestPageTakesAStudyFromStartToFinish(t *testing.T) {
	inChromium(t, func(t *testing.T, open func(string) tab) {
		s := serve(t, Flags{Token: token}, livetest.Model(t, markup, "closed"))
		p := open(s.url)
		p.enter("[name=token]", "a wrong one\r")
		p.reads("#refusal", "not this device's token")
		p.sees("getComputedStyle(q('section')).borderRadius == '12px'")
		p.looksRight("sign-in")
		p.enter("[name=token]", token+"\r")

		p.reads("#entropy-card", "Layer entropy")
		p.reads("#classes", "–")
		p.sees("%s == 0", inked("#entropy", 0, 50)) // where a reading would stand
		s.Play(5 * time.Second)
		p.reads("#state", markup)
		p.reads("#contact", "8 of 8 good")
		p.sees("%s > 1000 && %s > 100 && %s > 0", inked("#traces", 200, 900), inked("#spectrum", 70, 100), inked("#entropy", 0, 50))

		p.enter("#wearer input", "P07\r")
		p.readsInTone("#session-message", "the code P07", "ok")
		p.click("#record")
		p.reads("#recording", "recording 0:00:00")
		p.do(chromedp.Click("#record")) // the second half of a double tap
		s.Play(10 * time.Second)
		p.reads("#state", "closed")
		long := markup + strings.Repeat("x", 255-len(markup))
		p.sees("q('#mark input').value = %q", long[:254])
		p.do(chromedp.SendKeys("#mark input", "x\r"))
		p.readsInTone("#session-message", "Marked “"+long+"” at 0:00:1", "ok")
		p.do(chromedp.SendKeys("#mark input", "x\r"))
		p.readsInTone("#session-message", "at most 255 bytes", "fault")
		p.click("#stop")
		p.readsInTone("#session-message", "Stored 0:00:11", "ok")

		p.reads("#recordings", "P07 · 0:00:11")
		p.sees(`(fetch(q("#recordings [download]").href).then(r => r.blob()).then(b => window.got = b.size), window.got == %d)`,
			len(testenv.ReadText(t, s.Brief().Recording.File)))
		report, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`document.querySelector("#recordings [target]").href`))
		must(t, err)
		open(report).reads("h1", "Report on")

		p.reads("#plan", "6 trials in 33 s, then training. Keep to each cue until the next: 1 beep for open, 2 for closed")
		p.click("#begin")
		p.reads("#cue", "Get ready")
		s.Play(4 * time.Second)
		p.reads("#trial", "Trial 1 of 6")
		p.reads("#legend", "Keep to each cue")
		p.reads("#cue", s.station.Calibration().Cue)
		p.looksRight("cue")
		s.Play(31 * time.Second)
		p.readsInTone("#outcome", "saved as", "ok")
		s.Play(3 * time.Second)
		p.reads("#classes", "open")
		p.reads("#models li:has(:disabled)", "\u00a0%, chance 50")

		p.do(chromedp.SetUploadFiles("#upload", []string{s.Brief().Recording.File}))
		p.readsInTone("#models-message", "Not a Spindle model", "fault")
		p.do(chromedp.SetUploadFiles("#upload", []string{livetest.Model(t, "awake", "dozing").Path}))
		p.readsInTone("#models-message", "is on the device", "ok")
		p.click("#models li:first-child button")
		p.reads("#models-message", "taking over")
		s.Play(3 * time.Second)
		p.reads("#classes", "dozing")
		p.looksRight("study")
	})
}

func TestPageNeverClaimsWhatIsNotSo(t *testing.T) {
	inChromium(t, func(t *testing.T, open func(string) tab) {
		s := serve(t, Flags{}, livetest.Model(t))
		s.Play(5 * time.Second)
		p := open(s.url)
		p.enter("#unlock input", "a wrong one\r")
		p.readsInTone("#recordings-message", "not this device's token", "fault")
		p.enter("#unlock input", s.token+"\r")
		p.reads("#models", "eyes.safetensors")

		s.SetOutage(markup)
		p.reads("#state", "unknown")
		p.reads("#obstacle", "the sensor is down")
		p.click("#record")
		p.readsInTone("#session-message", "The sensor is down", "fault")
		p.sees("(box => box.top >= 0 && box.bottom <= innerHeight)(q('#banner').getBoundingClientRect())")
		p.reads("#banner", "sensor: "+markup)
		s.SetOutage("")
		p.sees("q('#banner').hidden && !q('#session-message').textContent && !q('#obstacle').textContent")

		s.leadOff.Store(1 << 7)
		s.Play(2 * time.Second)
		p.reads("#obstacle", "O2: electrode off")
		p.click("#leave-out input")
		p.sees("!q('#obstacle').textContent && !q('#begin').disabled")
		s.leadOff.Store(0)

		p.click("#record")
		p.readsInTone("#recording", "recording", "ok")
		s.Play(5 * time.Second)
		s.SetOutage("unplugged")
		p.readsInTone("#recording", "no signal: 0:00:05 stored", "fault")
		p.enter("#mark input", "aura\r")
		p.readsInTone("#session-message", "where there is no signal", "drift")
		p.looksRight("unplugged")
		s.SetOutage("")

		must(t, os.RemoveAll(s.Folder))
		must(t, os.WriteFile(s.Folder, nil, 0o600))
		livetest.Eventually(t, "the disk's fault", func() bool { s.Play(time.Second); return s.Brief().Recording.Problem != "" })
		stored := s.Brief().Recording.Seconds
		s.Play(20 * time.Second)
		p.readsInTone("#recording", fmt.Sprintf("disk failing: 0:%02d:%02d stored", int(stored)/60, int(stored)%60), "fault")
		p.enter("#mark input", "aura\r")
		p.readsInTone("#session-message", "not stored", "fault")
		p.click("#stop")
		p.readsInTone("#session-message", "not recorded", "fault")

		for range maxViewers - 1 {
			s.open(t, "GET", "events", "")
		}
		open(s.url).reads("#banner", "at most 8 pages")
		_ = s.Stop() // which tells of the lost frames
		p.reads("#banner", "No answer")
		address, err := url.Parse(s.url)
		must(t, err)
		s = serve(t, Flags{Listen: address.Port(), Token: token}, nil, func(o *live.Options) { o.Lossless = false })
		p.reads("#banner", "no longer accepts this page's token")
		p.looksRight("signed-out")
		p.click("#sign-in")
		p.enter("[name=token]:not(#unlock *)", token+"\r")

		// This sensor follows the clock, so it is down once it has been silent for a while.
		s.Play(5 * time.Second)
		p.reads("#banner", "no samples")
		p.sees("parseInt(q('#lost').textContent.replaceAll(',', '')) > 500")
		p.sees("q('#elapsed').textContent > '0:00:06'")
		const solidAtNow = `q("#traces").getContext("2d").getImageData(q("#traces").width - 9, 0, 9, 200).data.some((v, i) => i %% 4 == 3 && v > 50)`
		p.sees("!" + solidAtNow)
		p.looksRight("silent")
	})
}

func TestHiddenTabsLeaveTheBrowserItsConnections(t *testing.T) {
	inChromium(t, func(t *testing.T, open func(string) tab) {
		s := serve(t, Flags{}, nil)
		s.Play(2 * time.Second)
		var p tab
		for range 7 {
			p = open(s.url)
			p.reads("#contact", "8 of 8 good")
			p.sees(`Object.defineProperty(document, "hidden", {value: true, configurable: true})`)
		}
		s.SetOutage("unplugged")
		p.sees(`document.title == "Spindle: fault"`)
		s.SetOutage("")
		p.sees("delete document.hidden")
		s.Play(2 * time.Second)
		p.click("#record")
		p.readsInTone("#recording", "recording", "ok")
	})
}

func TestSecondPageSoundsTheCuesAndCancelsOnlyOnPurpose(t *testing.T) {
	inChromium(t, func(t *testing.T, open func(string) tab) {
		s := serve(t, Flags{}, lockedModel(t))
		s.Play(15 * time.Second)
		p := open(s.url)
		p.reads("#model-note", "once for each marker")
		p.enter("#mark input", "tone\r")
		p.reads("#session-message", "for the model alone")
		s.Play(time.Second)
		p.reads("#state", "closed")
		p.reads("#model-note", "After the marker “tone”")

		p.sees("(window.beeps = 0, OscillatorNode.prototype.start = () => beeps++, OscillatorNode.prototype.stop = () => {})")
		s.expect(t, "POST", "calibration/start", `{"classes":["open","closed"]}`, 204)
		p.reads("#sound", "Mute")
		p.do(chromedp.KeyEvent("a b\r"))
		s.Play(4 * time.Second)
		p.sees("beeps == %d", s.station.Calibration().Beeps)
		p.click("#cancel")
		p.do(chromedp.KeyEvent("\x1b"))
		p.click("#show-cues")
		s.Play(5 * time.Second)
		p.reads("#trial", "Trial 2 of 6")
		p.click("#cancel")
		p.click("#confirm-cancel")
		p.readsInTone("#outcome", "cut short after 1 of 6", "fault")

		must(t, s.SetModel(regression(t), "depth.safetensors"))
		s.Play(3 * time.Second)
		p.reads("#decision-title", "depth")
		p.sees("Math.abs(q('#state').textContent - %v) < 0.1", *s.Brief().Model.Value)
		p.looksRight("regression")
	})
}
