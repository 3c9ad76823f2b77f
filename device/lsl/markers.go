package lsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/spindle-eeg/spindle/device"
)

const maxMarker = 1 << 16

// Markers reads a stream of texts or numbers that come at no regular rate, such
// as a stimulus program's. It is used by one goroutine.
type Markers struct {
	name  string
	conn  net.Conn // nil once it has failed
	feed  *feed
	clock *senderClock
	stamp float64
}

// OpenMarkers connects to a stream, which is named as for Open.
func OpenMarkers(ctx context.Context, name string) (*Markers, error) {
	m := &Markers{name: name}
	if err := m.connect(ctx); err != nil {
		return nil, m.explain(ctx, err)
	}
	return m, nil
}

func (m *Markers) explain(ctx context.Context, err error) error {
	return fmt.Errorf("LSL stream %q: %w", m.name, cmp.Or(ctx.Err(), err))
}

func (m *Markers) connect(ctx context.Context) error {
	stream, err := resolve(ctx, m.name, "Markers", defaultWait)
	if err != nil {
		return err
	}
	if err := stream.checkMarkers(); err != nil {
		return err
	}
	if m.clock, err = stream.followClock(); err != nil {
		return err
	}
	if m.conn, m.feed, err = stream.subscribe(ctx); err != nil {
		m.clock.close()
	}
	return err
}

func (d description) checkMarkers() error {
	switch {
	case d.ChannelCount < 1 || d.ChannelCount > device.MaxChannels:
		return fmt.Errorf("it has %d channels; 1 to %d are allowed", d.ChannelCount, device.MaxChannels)
	case d.Format == stringFormat:
		return nil
	case d.Format.size() == 0:
		return fmt.Errorf("it carries %q values, not markers", d.Format)
	case d.Rate != 0:
		return fmt.Errorf("it carries samples at %g Hz, not markers", d.Rate)
	}
	return nil
}

// Read waits for a marker. It returns the first channel as text, and the sender's
// timestamp as a time on this machine. When the sender goes, Read returns an
// error, and the next call waits for it to come back.
func (m *Markers) Read(ctx context.Context) (text string, at time.Time, _ error) {
	for m.conn == nil && m.connect(ctx) != nil {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return "", at, ctx.Err()
		}
	}
	conn := m.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	stamp, texts, err := m.feed.texts(m.stamp)
	if errors.Is(err, io.EOF) {
		err = errEnded
	}
	if err != nil {
		_ = m.Close() // The first error says more.
		return "", at, m.explain(ctx, err)
	}
	m.stamp = stamp
	return texts[0], m.clock.time(stamp), nil
}

// Close ends the connection. No Read may be under way.
func (m *Markers) Close() error {
	if m.conn == nil {
		return nil
	}
	m.clock.close()
	err := m.conn.Close()
	m.conn = nil
	return err
}

// texts takes the next sample, of any format, given the timestamp of the one before.
func (f *feed) texts(previous float64) (stamp float64, texts []string, _ error) {
	stamp, end, err := f.peek(0, previous)
	if err != nil {
		return 0, nil, err
	}
	values := make([]float64, f.channels)
	f.take(values, end)
	for _, v := range values {
		text := strconv.FormatFloat(v, 'f', -1, 64)
		switch f.format {
		case float32Format:
			text = strconv.FormatFloat(v, 'f', -1, 32)
		case stringFormat:
			if text, err = f.text(); err != nil {
				return 0, nil, err
			}
		}
		texts = append(texts, text)
	}
	return stamp, texts, nil
}

// text reads the width of a length, the length and the bytes.
func (f *feed) text() (string, error) {
	width, err := f.r.ReadByte()
	if err != nil {
		return "", err
	}
	integer, known := map[byte]format{1: "int8", 2: "int16", 4: "int32", 8: "int64"}[width]
	if !known {
		return "", fmt.Errorf("a text's length is said to take %d bytes", width)
	}
	data := make([]byte, width)
	if _, err := io.ReadFull(f.r, data); err != nil {
		return "", err
	}
	var length [1]float64
	if integer.decode(length[:], data, f.order); length[0] < 0 {
		length[0] += float64(uint64(1)<<(8*width-1)) * 2 // It has no sign.
	}
	if length[0] > maxMarker {
		return "", fmt.Errorf("a marker has %.0f bytes; %d are allowed", length[0], maxMarker)
	}
	data = make([]byte, int(length[0]))
	_, err = io.ReadFull(f.r, data)
	return string(data), err
}
