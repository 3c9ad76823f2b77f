package lsl

import (
	"bufio"
	"errors"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Outlets share the discovery port, and each takes service ports from the range after it.
const (
	discoveryPort = 16571
	lastPort      = 16603

	// patience is how long the other end may take over a request or an answer.
	patience    = 5 * time.Second
	maxDatagram = 1 << 16
	maxHeaders  = 64
)

var (
	loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	// groups are the multicast addresses that liblsl's queries go to.
	groups = []netip.Addr{
		netip.AddrFrom4([4]byte{224, 0, 0, 1}),
		netip.AddrFrom4([4]byte{224, 0, 0, 183}),
		netip.AddrFrom4([4]byte{239, 255, 172, 215}),
	}
)

// now is the clock that liblsl reads, so timestamps agree within one machine.
func now() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // fails only for an unknown clock
	return time.Duration(t.Nano())
}

// readLine refuses a line longer than the reader's buffer.
func readLine(r *bufio.Reader) (string, error) {
	line, err := r.ReadSlice('\n')
	return strings.TrimSpace(string(line)), err
}

// readHeaders reads up to a blank line, and returns names and values in lower case.
func readHeaders(r *bufio.Reader) (map[string]string, error) {
	headers := map[string]string{}
	for range maxHeaders {
		line, err := readLine(r)
		if err != nil || line == "" {
			return headers, err
		}
		line, _, _ = strings.Cut(strings.ToLower(line), ";")
		name, value, _ := strings.Cut(line, ":")
		headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return nil, errors.New("too many headers")
}
