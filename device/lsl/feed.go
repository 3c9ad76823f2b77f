package lsl

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

const (
	maxDescription = 1 << 20
	feedBuffer     = 1 << 20
	// backlog is how many seconds of samples the outlet is asked to hold for us.
	backlog = 60
)

// request connects to a stream and sends text. The connection is good for a
// short while, or until the context ends, unless the caller extends its deadline.
func (s found) request(ctx context.Context, text string) (_ net.Conn, release func() bool, _ error) {
	dialer := net.Dialer{Timeout: patience}
	conn, err := dialer.DialContext(ctx, "tcp4", netip.AddrPortFrom(s.host, s.DataPort).String())
	if err != nil {
		return nil, nil, err
	}
	if err = conn.SetDeadline(time.Now().Add(patience)); err == nil {
		_, err = io.WriteString(conn, text)
	}
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return conn, context.AfterFunc(ctx, func() { conn.Close() }), nil
}

// fetchDetails adds what a query's answer leaves out.
func (s *found) fetchDetails(ctx context.Context) error {
	conn, release, err := s.request(ctx, "LSL:fullinfo\r\n")
	if err != nil {
		return err
	}
	defer conn.Close()
	defer release()
	text, err := io.ReadAll(io.LimitReader(conn, maxDescription))
	if err != nil {
		return err
	}
	full, err := parseDescription(text)
	s.Details = full.Details
	return err
}

// A subscription is one connection to a stream, and the clock of its sender.
type subscription struct {
	conn  net.Conn
	feed  *feed
	clock *senderClock
}

func (s *subscription) close() error {
	s.clock.close()
	return s.conn.Close()
}

// subscribe measures the clock last, since samples can wait for that once they are on their way.
func (s found) subscribe(ctx context.Context) (*subscription, error) {
	conn, release, err := s.request(ctx, fmt.Sprintf("LSL:streamfeed/110 %s\r\n"+
		"Native-Byte-Order: 1234\r\nEndian-Performance: 0\r\nHas-IEEE754-Floats: 1\r\nSupports-Subnormals: 1\r\n"+
		"Value-Size: %d\r\nData-Protocol-Version: 110\r\nMax-Buffer-Length: %d\r\nMax-Chunk-Length: 0\r\n\r\n",
		s.UID, s.Format.size(), max(int(backlog*s.Rate), 1<<14)))
	if err != nil {
		return nil, err
	}
	defer release()
	sub := &subscription{conn: conn}
	if sub.feed, err = openFeed(conn, s.description); err == nil {
		err = conn.SetDeadline(time.Time{})
	}
	if err == nil {
		sub.clock, err = s.followClock()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return sub, nil
}

// A feed is the samples that follow an outlet's answer to a subscription.
type feed struct {
	r        *bufio.Reader
	format   format
	order    binary.ByteOrder
	channels int
	size     int // of a sample's values, if they are numbers
	period   float64
}

func openFeed(r io.Reader, d description) (*feed, error) {
	f := &feed{
		r: bufio.NewReaderSize(r, feedBuffer), format: d.Format, order: binary.LittleEndian,
		channels: d.ChannelCount, size: d.ChannelCount * d.Format.size(),
	}
	if d.Rate > 0 {
		f.period = 1 / d.Rate
	}
	// A refusal comes without a line ending.
	status, err := readLine(f.r)
	if fields := strings.Fields(status); status != "" && (len(fields) < 2 || fields[1] != "200") {
		return nil, fmt.Errorf("it answered %.60q", status)
	} else if err != nil {
		return nil, err
	}
	headers, err := readHeaders(f.r)
	if err != nil {
		return nil, err
	}
	if headers["data-protocol-version"] != "110" {
		return nil, errors.New("it speaks only version 1.00 of the protocol; update its liblsl")
	}
	if headers["byte-order"] == "4321" {
		f.order = binary.BigEndian
	}
	return f, f.checkPattern()
}

func (f *feed) checkPattern() error {
	for _, offset := range patternOffsets {
		stamp, texts, err := f.texts(0)
		if err != nil {
			return err
		}
		for c, text := range texts {
			if stamp != patternStamp || text != strconv.FormatFloat(f.format.patternValue(c, offset), 'f', -1, 64) {
				return errors.New("its test samples came out wrong, so its real ones would too")
			}
		}
	}
	return nil
}

// peek waits for the whole sample that begins at an offset into the unread
// bytes. It returns the timestamp, given the one before, and the sample's end.
func (f *feed) peek(offset int, previous float64) (stamp float64, end int, _ error) {
	data, err := f.r.Peek(offset + 1)
	if err != nil {
		return 0, 0, err
	}
	switch tag := data[offset]; tag {
	case deducedTag:
		_, err = f.r.Peek(offset + 1 + f.size)
		return previous + f.period, offset + 1 + f.size, err
	case stampedTag:
		if data, err = f.r.Peek(offset + stampSize + f.size); err != nil {
			return 0, 0, err
		}
		if stamp = math.Float64frombits(f.order.Uint64(data[offset+1:])); !(math.Abs(stamp) < 1e13) {
			stamp = previous + f.period
		}
		return stamp, len(data), nil
	default:
		return 0, 0, fmt.Errorf("a sample begins with the unknown tag %d", tag)
	}
}

// ready reports whether the next sample has arrived.
func (f *feed) ready() bool {
	if f.r.Buffered() <= f.size {
		return false
	}
	tag, _ := f.r.Peek(1)
	return tag[0] == deducedTag || f.r.Buffered() >= stampSize+f.size
}

// take consumes the next sample, which was peeked at.
func (f *feed) take(values []float64, end int) {
	data, _ := f.r.Peek(end)
	f.format.decode(values, data[end-f.size:], f.order)
	_, _ = f.r.Discard(end) // they are in the buffer
}
