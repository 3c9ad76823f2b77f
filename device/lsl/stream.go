package lsl

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/queue"
)

const (
	// maxConnections caps the readers of a stream, with those still asking to be.
	maxConnections = 16
	// A reader that takes nothing for this long is dropped.
	stuckAfter = 30 * time.Second
	// linger is how long readers get to take the last samples.
	linger = time.Second
)

// A stream serves one description, and its samples, on a port of its own.
type stream struct {
	description description
	short, full []byte
	tree        element
	queueSize   int

	mu      sync.Mutex
	readers []*reader
	dropped int64
}

// A reader holds the samples that wait for one connection.
type reader = queue.Pair[[]byte]

func (o *Outlet) publish(d description, queueSize int) (*stream, error) {
	if d.Name == "" {
		return nil, errors.New("an LSL stream needs a name")
	}
	listener, err := bind(o.standard, 0, func(port int) (*net.TCPListener, error) {
		return net.ListenTCP("tcp4", &net.TCPAddr{IP: o.address.AsSlice(), Port: port})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot publish LSL stream %q: %w", d.Name, err)
	}
	d.DataPort, d.ServicePort = listener.Addr().(*net.TCPAddr).AddrPort().Port(), o.Addr().Port()
	s := newStream(d, queueSize)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.streams = append(o.streams, s)
	context.AfterFunc(o.ctx, func() { listener.Close() })
	o.running.Go(func() { o.accept(listener, s) })
	return s, nil
}

func newStream(d description, queueSize int) *stream {
	d.Hostname, _ = os.Hostname() // it may be blank
	d.Version, d.Session, d.CreatedAt, d.UID = "1.1", session, now().Seconds(), newUID()
	// Inlets reconnect to a stream that comes back with the same source.
	d.SourceID = "spindle:" + d.Hostname + ":" + d.Name
	s := &stream{description: d, full: d.encode(), queueSize: queueSize}
	_ = xml.Unmarshal(s.full, &s.tree) // it was just encoded
	d.Details = details{}
	s.short = d.encode()
	return s
}

func newUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func (o *Outlet) accept(listener net.Listener, s *stream) {
	places := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(round) // out of descriptors, most likely
			continue
		}
		select {
		case places <- struct{}{}:
			o.running.Go(func() {
				defer conn.Close()
				defer func() { <-places }()
				defer context.AfterFunc(o.ctx, func() { time.AfterFunc(linger, func() { conn.Close() }) })()
				s.serve(o.ctx, conn)
			})
		default:
			conn.Close()
		}
	}
}

// serve answers one request. A failure concerns only the asker, who sees the connection close.
func (s *stream) serve(ctx context.Context, conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(patience))
	reply, subscribed := s.reply(bufio.NewReaderSize(conn, 2*maxQuery))
	if !subscribed {
		_, _ = conn.Write(reply)
		return
	}
	r := queue.NewPair(func() *[]byte { return new(make([]byte, 0, s.queueSize)) }, func(b *[]byte) { *b = (*b)[:0] })
	s.mu.Lock()
	s.readers = append(s.readers, r)
	s.mu.Unlock()
	send(ctx, conn, reply, r)
	s.mu.Lock()
	s.readers = slices.DeleteFunc(s.readers, func(other *reader) bool { return other == r })
	s.mu.Unlock()
}

// reply reads a request, and says whether samples should follow the answer.
func (s *stream) reply(r *bufio.Reader) (_ []byte, subscribed bool) {
	line, err := readLine(r)
	method, uid, _ := strings.Cut(line, " ")
	switch version, isFeed := strings.CutPrefix(method, "LSL:streamfeed"); {
	case err != nil:
	case method == "LSL:fullinfo":
		return s.full, false
	case method == "LSL:shortinfo":
		if query, err := readLine(r); err == nil && s.tree.matches(query) {
			return s.short, false
		}
	case isFeed && version != "":
		if _, err := readHeaders(r); err != nil {
			return nil, false
		}
		if len(version) != len("/110") || version < "/110" || version >= "/200" {
			return []byte("LSL/110 505 Version not supported\r\n"), false
		}
		if uid != "" && uid != s.description.UID {
			return []byte("LSL/110 404 Not found\r\n"), false
		}
		const accepted = "LSL/110 200 OK\r\nUID: %s\r\nByte-Order: 1234\r\nSuppress-Subnormals: 0\r\nData-Protocol-Version: 110\r\n\r\n"
		return appendPattern(fmt.Appendf(nil, accepted, s.description.UID), s.description.Format, s.description.ChannelCount), true
	}
	return nil, false
}

// send writes the reply, and then a reader's samples until it or the outlet goes.
func send(ctx context.Context, conn net.Conn, reply []byte, r *reader) {
	defer context.AfterFunc(ctx, r.Close)()
	// A reader sends nothing more, so a read ends only when it has gone.
	_ = conn.SetReadDeadline(time.Time{})
	go func() {
		_, _ = io.CopyN(io.Discard, conn, maxQuery)
		r.Close()
	}()
	for data, last := &reply, false; ; data, last = r.Take() {
		_ = conn.SetWriteDeadline(time.Now().Add(stuckAfter))
		if _, err := conn.Write(*data); err != nil || last {
			return
		}
	}
}

// push queues samples of the given total size for each reader that has room.
// encode appends them, and runs under the lock.
func (s *stream) push(samples, size int, encode func([]byte) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.readers {
		r.Add(false, func(queued *[]byte) queue.Outcome {
			if len(*queued)+size > cap(*queued) {
				s.dropped += int64(samples)
				return queue.Full
			}
			*queued = encode(*queued)
			return queue.Due
		})
	}
}

// Readers is the number of inlets that are connected.
func (s *stream) Readers() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.readers)
}

// Dropped counts the samples that readers missed by being too slow.
func (s *stream) Dropped() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dropped
}
