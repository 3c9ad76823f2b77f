package lsl

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/mdns"
)

// lan stands for every machine of the local network, in place of a host.
const lan = "lan"

const (
	// A query is repeated each round. All answers of a round are heard, so that
	// two streams of one name are never mistaken for one.
	round       = 200 * time.Millisecond
	maxStreams  = 256
	defaultWait = 5 * time.Second
)

// A found stream is reached at the address that its answer came from.
type found struct {
	description
	host netip.Addr
}

// queryTargets lists where to ask for the streams of a host.
func queryTargets(ctx context.Context, host string) ([]netip.AddrPort, error) {
	var targets []netip.AddrPort
	if host == lan {
		for _, address := range append(slices.Clone(groups), netip.AddrFrom4([4]byte{255, 255, 255, 255})) {
			targets = append(targets, netip.AddrPortFrom(address, discoveryPort))
		}
		host = ""
	}
	address, port, err := lookUp(ctx, host)
	if err != nil {
		return nil, err
	}
	if port >= 0 {
		return []netip.AddrPort{netip.AddrPortFrom(address, uint16(port))}, nil
	}
	// A datagram to the shared port reaches only one of a host's outlets.
	for port := uint16(discoveryPort); port <= lastPort; port++ {
		targets = append(targets, netip.AddrPortFrom(address, port))
	}
	return targets, nil
}

// lookUp resolves HOST or HOST:PORT. No host is this machine, and no port is -1.
func lookUp(ctx context.Context, hostPort string) (_ netip.Addr, port int, _ error) {
	host, portText, hasPort := strings.Cut(hostPort, ":")
	port = -1
	if hasPort {
		n, err := strconv.ParseUint(portText, 10, 16)
		if err != nil {
			return netip.Addr{}, 0, fmt.Errorf("%q is not a host name or an IPv4 address, with or without a port", hostPort)
		}
		port = int(n)
	}
	if host == "" {
		return loopback, port, nil
	}
	addresses, err := mdns.LookUp(ctx, host)
	if err != nil {
		return netip.Addr{}, 0, err
	}
	return addresses[0], port, nil
}

// resolve finds the one stream with the given name or, failing that, type. Among
// streams of one name it prefers those of a type.
func resolve(ctx context.Context, target, prefer string, wait time.Duration) (found, error) {
	name, host := target, ""
	if at := strings.LastIndexByte(target, '@'); at >= 0 {
		name, host = target[:at], target[at+1:]
	}
	if name == "" {
		return found{}, fmt.Errorf("give its name, or its type as in lsl:%s", prefer)
	}
	targets, err := queryTargets(ctx, host)
	if err != nil {
		return found{}, err
	}
	local := &net.UDPAddr{}
	if targets[0].Addr().IsLoopback() {
		local.IP = loopback.AsSlice()
	}
	conn, err := net.ListenUDP("udp4", local)
	if err != nil {
		return found{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	id := rand.Text()
	query := fmt.Appendf(nil, "LSL:shortinfo\r\nsession_id='%s'\r\n%d %s\r\n", session, conn.LocalAddr().(*net.UDPAddr).Port, id)
	var streams []found
	for range max(1, wait/round) {
		for _, target := range targets {
			_, _ = conn.WriteToUDPAddrPort(query, target) // some have no route, and the rest may do
		}
		if streams, err = hear(conn, id, streams); err != nil {
			return found{}, errors.Join(ctx.Err(), err)
		}
		if matches := choose(streams, name, prefer); len(matches) == 1 {
			return matches[0], nil
		} else if len(matches) > 1 {
			return found{}, fmt.Errorf("it could be any of %s; give a name or host that only one has", list(matches))
		}
	}
	return found{}, notFound(name, host, streams)
}

// hear adds the streams that answer within a round.
func hear(conn *net.UDPConn, id string, streams []found) ([]found, error) {
	if err := conn.SetReadDeadline(time.Now().Add(round)); err != nil {
		return nil, err
	}
	buffer := make([]byte, maxDatagram)
	for {
		n, from, err := conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return streams, nil
		} else if err != nil {
			return nil, err
		}
		text, ours := bytes.CutPrefix(buffer[:n], []byte(id+"\r\n"))
		if !ours || len(streams) == maxStreams {
			continue
		}
		d, err := parseDescription(text)
		if err == nil && !slices.ContainsFunc(streams, func(s found) bool { return s.UID == d.UID }) {
			streams = append(streams, found{d, from.Addr().Unmap()})
		}
	}
}

func choose(streams []found, name, prefer string) []found {
	var named, typed []found
	for _, s := range streams {
		if s.Name == name {
			named = append(named, s)
		} else if strings.EqualFold(s.Type, name) {
			typed = append(typed, s)
		}
	}
	if named == nil {
		return typed
	}
	// Some headsets give one name to their EEG and to their other sensors.
	if preferred := slices.DeleteFunc(slices.Clone(named), func(s found) bool { return !strings.EqualFold(s.Type, prefer) }); len(preferred) > 0 {
		return preferred
	}
	return named
}

func list(streams []found) string {
	var items []string
	for _, s := range streams[:min(len(streams), 8)] {
		items = append(items, fmt.Sprintf("%.60q (%.20q at %s)", s.Name, s.Type, s.host))
	}
	slices.Sort(items)
	return strings.Join(items, ", ")
}

func notFound(name, host string, streams []found) error {
	others := ""
	if len(streams) > 0 {
		others = ", only " + list(streams)
	}
	if host == "" {
		return fmt.Errorf("no such stream on this machine%s; for another machine use lsl:%s@HOST or lsl:%[2]s@%s", others, name, lan)
	}
	return fmt.Errorf("no such stream answered%s", others)
}
