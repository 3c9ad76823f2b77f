package lsl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// listenForDiscovery shares the discovery port. Off loopback, only a socket
// bound to no address hears multicast, so the audience is checked by hand.
func (o *Outlet) listenForDiscovery() error {
	bound, joined := o.address, []int(nil)
	o.audience = netip.PrefixFrom(loopback, 8)
	if !o.address.IsLoopback() {
		var err error
		if o.audience, joined, err = interfacesOf(o.address); err != nil {
			return err
		}
		bound = netip.IPv4Unspecified()
	}
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		return cmp.Or(raw.Control(func(fd uintptr) {
			err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
			for _, index := range joined {
				for _, group := range groups {
					// Broadcast still reaches an interface that cannot join.
					_ = unix.SetsockoptIPMreqn(int(fd), unix.IPPROTO_IP, unix.IP_ADD_MEMBERSHIP, &unix.IPMreqn{Multiaddr: group.As4(), Ifindex: int32(index)})
				}
			}
		}), err)
	}}
	conn, err := config.ListenPacket(context.Background(), "udp4", netip.AddrPortFrom(bound, discoveryPort).String())
	if err == nil {
		o.discovery = conn.(*net.UDPConn)
	}
	return err
}

// interfacesOf returns the network of an address, and the interfaces that have it.
func interfacesOf(address netip.Addr) (network netip.Prefix, indexes []int, _ error) {
	interfaces, err := net.Interfaces()
	network = netip.PrefixFrom(address, 0)
	for _, i := range interfaces {
		addresses, _ := i.Addrs() // it has none, then
		for _, a := range addresses {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil && prefix.Addr() == address {
				return prefix, []int{i.Index}, nil
			}
		}
		indexes = append(indexes, i.Index)
	}
	return network, indexes, err
}

func (o *Outlet) answer(conn *net.UDPConn) {
	buffer := make([]byte, 2*maxQuery)
	for {
		n, from, err := conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil || conn == o.discovery && !o.audience.Contains(from.Addr()) {
			continue
		}
		port, replies := o.replies(buffer[:n], from.Port())
		for _, reply := range replies {
			_, _ = o.service.WriteToUDPAddrPort(reply, netip.AddrPortFrom(from.Addr(), port)) // the asker repeats
		}
		if conn == o.discovery && from.Addr().IsLoopback() && bytes.HasPrefix(buffer[:n], []byte("LSL:shortinfo")) {
			o.relay(buffer[:n])
		}
	}
}

// relay passes a query on to this machine's other outlets. Sent to loopback, it
// reached only one of those that share the discovery port, and would miss the rest.
func (o *Outlet) relay(query []byte) {
	for port := uint16(discoveryPort + 1); port <= lastPort; port++ {
		if port != o.Addr().Port() {
			_, _ = o.discovery.WriteToUDPAddrPort(query, netip.AddrPortFrom(loopback, port)) // most are closed
		}
	}
}

// replies returns the answers to a datagram, and the sender's port that they go to.
func (o *Outlet) replies(datagram []byte, sourcePort uint16) (port uint16, replies [][]byte) {
	received := now().Seconds()
	lines := strings.Split(strings.ReplaceAll(string(datagram), "\r", ""), "\n")
	switch {
	case lines[0] == "LSL:timedata" && len(lines) > 1 && len(strings.Fields(lines[1])) == 2:
		return sourcePort, [][]byte{fmt.Appendf(nil, " %s %.9f %.9f", strings.TrimSpace(lines[1]), received, now().Seconds())}
	case lines[0] != "LSL:shortinfo" || len(lines) < 3:
		return 0, nil
	}
	portText, id, _ := strings.Cut(strings.TrimSpace(lines[2]), " ")
	returnPort, err := strconv.ParseUint(portText, 10, 16)
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.streams {
		if err == nil && s.tree.matches(lines[1]) {
			replies = append(replies, append([]byte(id+"\r\n"), s.short...))
		}
	}
	return uint16(returnPort), replies
}
