package lsl

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/device"
)

func sampleStream() *stream {
	return newStream(description{
		Name: "Muse-1", Type: "EEG", ChannelCount: 3, Format: float32Format, Rate: 256,
		Details: details{&channelList{[]channel{{Label: "TP9"}, {Label: "AF7"}, {Label: "Cz"}}}},
	}, 0)
}

func ask(s *stream, request string) string {
	reply, _ := s.reply(bufio.NewReader(strings.NewReader(request)))
	return string(reply)
}

func TestRequests(t *testing.T) {
	s := sampleStream()
	pattern, _ := hex.DecodeString("02c976be9f0c24fe40" + "00008040" + "0000a0c0" + "0000c040" + "02c976be9f0c24fe40" + "00000040" + "000040c0" + "00008040")
	for request, ending := range map[string]string{
		"LSL:fullinfo\r\n":                 "</channels></desc></info>",
		"LSL:shortinfo\r\ntype='EEG'\r\n":  "<v6service_port>0</v6service_port><desc></desc></info>",
		"LSL:streamfeed/110 other\r\n\r\n": "404 Not found\r\n",
		"LSL:streamfeed/200\r\n\r\n":       "505 Version not supported\r\n",
		"LSL:streamfeed/110 " + s.description.UID + "\r\nValue-Size: 4\r\n\r\n": "Data-Protocol-Version: 110\r\n\r\n" + string(pattern),
	} {
		if reply := ask(s, request); !strings.HasSuffix(reply, ending) {
			t.Errorf("%q got %q", request, reply)
		}
	}
	for _, request := range []string{"GET / HTTP/1.1\r\n\r\n", "LSL:shortinfo\r\ntype='ECG'\r\n", strings.Repeat("x", 1<<16), "LSL:streamfeed/110\r\n" + strings.Repeat("a: b\r\n", 100) + "\r\n"} {
		if reply := ask(s, request); reply != "" {
			t.Errorf("%.40q got %q", request, reply)
		}
	}
}

func TestDatagrams(t *testing.T) {
	o := &Outlet{streams: []*stream{sampleStream()}}
	port, replies := o.replies([]byte("LSL:shortinfo\r\nsession_id='default'\r\n4321 id7\r\n"), 99)
	if port != 4321 || len(replies) != 1 || !bytes.HasPrefix(replies[0], []byte("id7\r\n<?xml")) {
		t.Errorf("a query got %q at port %d", replies, port)
	}
	port, replies = o.replies([]byte("LSL:timedata\r\n5 1.25\r\n"), 99)
	if port != 99 || len(replies) != 1 || !bytes.HasPrefix(replies[0], []byte(" 5 1.25 ")) || len(bytes.Fields(replies[0])) != 4 {
		t.Errorf("a probe got %q at port %d", replies, port)
	}
}

func TestQueries(t *testing.T) {
	tree := sampleStream().tree
	for query, want := range map[string]bool{
		"": true,
		"channel_count='3' and name='Muse-1' and type='EEG' and channel_format='float32'": true,
		`session_id='default' and (type="ECG" or nominal_srate >= 256.0)`:                 true,
		"starts-with(name,'Muse') and not(contains(name, '2'))":                           true,
		"count(desc/channels/channel)=3 and //label='AF7' and /info/type!='Markers'":      true,
		"type='EEG' or type='ECG' and channel_count<3":                                    true,
		"session_id='other'": false, "channel_count>3": false, "absent": false, "name='Muse-1": false,
		"type='EEG' and": false, "unknown(name)": false, "(type='EEG'": false, strings.Repeat("(", 1<<20): false,
	} {
		if tree.matches(query) != want {
			t.Errorf("%.80q should give %t", query, want)
		}
	}
}

func TestFeedAnswers(t *testing.T) {
	d := description{ChannelCount: 1, Format: "int16", Rate: 1}
	const stamp, accepted = "\x02\x40\xfe\x24\x0c\x9f\xbe\x76\xc9", "LSL/110 200 OK\r\nDATA-Protocol-Version: 110 ; a comment\r\n"
	const bigEndian = "\r\n" + stamp + "\x01\x05" + stamp + "\x01\x03"
	for answer, want := range map[string]string{
		accepted + "Byte-Order: 4321\r\n" + bigEndian: "<nil>",
		accepted + "Byte-Order: 1234\r\n" + bigEndian: "test samples",
		accepted + "\r\n\x07":                         "unknown tag",
		"LSL/110 404 Not found":                       "Not found",
		"LSL/110 200 OK\r\n\r\n":                      "version 1.00",
	} {
		if _, err := openFeed(strings.NewReader(answer), d); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v", answer, err)
		}
	}
}

// gapsIn reads samples with the given stamps, and lists the gaps as frame+lost.
func gapsIn(t *testing.T, rate float64, stamps []float64) (gaps [][2]int64) {
	d := description{Name: "A", ChannelCount: 1, Format: float32Format, Rate: rate}
	wire := []byte(ask(newStream(d, 0), "LSL:streamfeed/110\r\n\r\n"))
	for _, stamp := range stamps {
		wire = appendFloat32(appendStamp(wire, stamp), 0)
	}
	in, _ := newInlet("", d, nil)
	in.subscription = new(subscription)
	var err error
	if in.feed, err = openFeed(bytes.NewReader(wire), d); err != nil {
		t.Fatal(err)
	}
	for b := device.NewBlock(1, 50); err == nil; {
		b.Reset(0)
		if err = in.fill(b); b.Lost > 0 {
			gaps = append(gaps, [2]int64{b.Index - b.Lost, b.Lost})
		}
	}
	return gaps
}

func TestLostSamplesAreToldFromLateOnes(t *testing.T) {
	const rate, from = 256, 6144
	random := rand.New(rand.NewPCG(1, 2))
	inChunks := func(size int, jitter float64) func(int) float64 {
		var delay float64
		return func(i int) float64 {
			if i%size == 0 {
				delay = jitter * random.Float64()
			}
			return float64(i)/rate + delay
		}
	}
	outlet := &Signal{stream: &stream{description: description{Rate: rate}}}
	for name, c := range map[string]struct {
		stamp       func(frame int) float64
		lost, slack int64
	}{
		"exact":             {func(i int) float64 { return float64(i) / rate }, 1, 0},
		"rounded to 1 ms":   {func(i int) float64 { return math.Round(float64(i)/rate*1e3) / 1e3 }, 12, 0},
		"a clock 1 % slow":  {func(i int) float64 { return float64(i) / rate * 1.01 }, 3, 0},
		"chunks on arrival": {inChunks(12, 0.03), 48, 8},
		"bursts":            {func(i int) float64 { return float64(i/32)*32/rate + float64(i%32)*1e-5 }, 128, 2},
		"a stall": {func(i int) float64 {
			return max(float64(i)/rate, float64(min(i/1000, 1))*4.3)
		}, 256, 0},
		"our outlet": {func(i int) float64 {
			before, step := outlet.advance(&device.Block{Index: int64(i), Frames: 1}, 50+float64(i)/rate+0.0001*random.Float64()+0.02*float64(min(i%97, 1)^1)*float64(min(i, 1)))
			return before + step
		}, 1, 0},
	} {
		var stamps []float64
		for i := range 9000 {
			if i < from || i >= from+int(c.lost) {
				stamps = append(stamps, 1e5+c.stamp(i))
			}
		}
		if gaps := gapsIn(t, rate, stamps); len(gaps) != 1 || gaps[0][0] != from || max(gaps[0][1]-c.lost, c.lost-gaps[0][1]) > c.slack {
			t.Errorf("%s: the gaps are %v, want %d frames at %d", name, gaps, c.lost, from)
		}
	}
}

func TestClockSetBackIsNoGap(t *testing.T) {
	if gaps := gapsIn(t, 1, []float64{100, 101, 5, 6, math.NaN(), 8, 8, 8}); gaps != nil {
		t.Errorf("the gaps are %v", gaps)
	}
}

func FuzzOutlet(f *testing.F) {
	f.Add("LSL:shortinfo\r\ncount(//label)>1 and not(name='a' or contains(type,\"E\"))\r\n1 2\r\n")
	f.Add("LSL:timedata\r\n1 2\r\n")
	f.Add("LSL:streamfeed/110 x\r\nA: b\r\n\r\n")
	o := &Outlet{streams: []*stream{sampleStream()}}
	f.Fuzz(func(t *testing.T, request string) {
		if _, replies := o.replies([]byte(request), 1); len(replies) > 1 {
			t.Errorf("one stream gave %d replies", len(replies))
		}
		if reply := ask(o.streams[0], request); reply != "" && !strings.Contains(request, "LSL:") {
			t.Errorf("it answered %q", reply)
		}
	})
}

func FuzzInlet(f *testing.F) {
	s := sampleStream()
	f.Add(s.full, append(appendStamp([]byte(ask(s, "LSL:streamfeed/110\r\n\r\n")), 5), bytes.Repeat([]byte{deducedTag}, 60)...))
	f.Fuzz(func(t *testing.T, text, wire []byte) {
		d, err := parseDescription(text)
		if err != nil || d.checkSignal() != nil {
			return
		}
		in, _ := newInlet("", d, nil)
		in.subscription = new(subscription)
		in.feed, err = openFeed(bytes.NewReader(wire), d)
		for b, end := device.NewBlock(d.ChannelCount, 3), int64(0); err == nil; end = b.End() {
			b.Reset(end)
			if err = in.fill(b); b.Lost < 0 || b.Index != end+b.Lost {
				t.Fatalf("after frame %d came %+v", end, b)
			}
			for _, v := range b.Samples {
				if math.IsNaN(float64(v - v)) {
					t.Fatalf("it served %v", v)
				}
			}
		}
	})
}
