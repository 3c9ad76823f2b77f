package lsl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

const maxMarker = 1 << 16

// Markers reads a stream of texts or numbers that come at no regular rate, such
// as a stimulus program's. It is used by one goroutine.
type Markers struct {
	*subscription // nil once it has failed
	name          string
	stamp         float64
}

// OpenMarkers connects to a stream, which is named as for Open.
func OpenMarkers(ctx context.Context, name string) (*Markers, error) {
	m := &Markers{name: name}
	if err := m.connect(ctx); err != nil {
		return nil, explain(ctx, name, err)
	}
	return m, nil
}

func (m *Markers) connect(ctx context.Context) error {
	stream, err := resolve(ctx, m.name, "Markers", defaultWait)
	if err != nil {
		return err
	}
	if err := stream.checkMarkers(); err != nil {
		return err
	}
	m.subscription, err = stream.subscribe(ctx)
	return err
}

// Read waits for a marker. It returns the first channel as text, and the sender's
// timestamp as a time on this machine. When the sender goes, Read returns an
// error, and the next call waits for it to come back.
func (m *Markers) Read(ctx context.Context) (text string, at time.Time, _ error) {
	for again := time.Tick(time.Second); m.subscription == nil && m.connect(ctx) != nil; {
		select {
		case <-again:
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
		return "", at, explain(ctx, m.name, err)
	}
	m.stamp = stamp
	return texts[0], m.clock.time(stamp), nil
}

// Close ends the connection. No Read may be under way.
func (m *Markers) Close() error {
	if m.subscription == nil {
		return nil
	}
	err := m.close()
	m.subscription = nil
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
	data := make([]byte, width)
	if _, err := io.ReadFull(f.r, data); err != nil {
		return "", err
	}
	if f.order == binary.LittleEndian {
		slices.Reverse(data)
	}
	length := 0
	for _, b := range data {
		if length = length<<8 | int(b); length > maxMarker {
			return "", fmt.Errorf("a marker has over %d bytes", maxMarker)
		}
	}
	data = make([]byte, length)
	_, err = io.ReadFull(f.r, data)
	return string(data), err
}
