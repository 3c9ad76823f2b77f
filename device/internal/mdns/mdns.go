// Package mdns resolves host names, those that end in .local among them. Without
// cgo, Go's resolver does no multicast DNS, so such a name fails where ping works.
//
// It sends the one-shot queries of RFC 6762, section 5.1, over IPv4. Other names
// go to Go's resolver, and cause no multicast.
package mdns

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/ipv4"
)

const (
	// Wi-Fi does not resend multicast, so a query is repeated.
	attempts    = 3
	attemptTime = time.Second
	maxPacket   = 9000
	port        = 5353
)

// LookUp returns the IPv4 addresses of a host, at least one.
func LookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if !IsLocal(host) {
		return askSystem(ctx, host)
	}
	// The hosts file, or a site's own DNS server, may know the name too.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		addresses []netip.Addr
		err       error
	}
	system := make(chan result, 1)
	go func() {
		addresses, err := askSystem(ctx, host)
		if system <- (result{addresses, err}); err == nil {
			cancel()
		}
	}()
	addresses, err := askNeighbours(ctx, host)
	if err == nil {
		return addresses, nil
	}
	if other := <-system; other.err == nil {
		return other.addresses, nil
	}
	return nil, &net.DNSError{Name: host, Err: err.Error(), UnwrapErr: err, IsNotFound: errors.Is(err, errNoAnswer)}
}

// DialContext is that of net.Dialer, over IPv4, for an address whose host may end in .local.
func DialContext(ctx context.Context, network, address string) (conn net.Conn, _ error) {
	var dialer net.Dialer
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := LookUp(ctx, host)
	for _, a := range addresses {
		if conn, err = dialer.DialContext(ctx, network, net.JoinHostPort(a.String(), service)); err == nil {
			break
		}
	}
	return conn, err
}

// IsLocal reports whether a host name ends in .local.
func IsLocal(host string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimSuffix(host, ".")), ".local")
}

func askSystem(ctx context.Context, host string) ([]netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", host)
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	return addresses, err
}

var errNoAnswer = errors.New("no machine on the local network answers to this name")

func askNeighbours(ctx context.Context, host string) ([]netip.Addr, error) {
	name, err := dnsmessage.NewName(strings.TrimSuffix(host, ".") + ".")
	if err != nil {
		return nil, err
	}
	query := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: uint16(rand.Uint32())},
		Questions: []dnsmessage.Question{{Name: name, Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}},
	}
	packet, err := query.Pack()
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for range attempts {
		multicast(conn, packet)
		if addresses, err := hear(conn, &query); !errors.Is(err, os.ErrDeadlineExceeded) {
			return addresses, cmp.Or(ctx.Err(), err)
		}
	}
	return nil, errNoAnswer
}

// multicast sends on every interface, since a board with no gateway has no route for the group.
func multicast(conn *net.UDPConn, packet []byte) {
	group := &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: port}
	sender := ipv4.NewPacketConn(conn)
	interfaces, _ := net.Interfaces() // With none, nobody answers.
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagMulticast != 0 && sender.SetMulticastInterface(&i) == nil {
			_, _ = conn.WriteToUDP(packet, group) // Some have no IPv4, and the rest may do.
		}
	}
}

// hear passes over all that is not an answer to the query.
func hear(conn *net.UDPConn, query *dnsmessage.Message) (addresses []netip.Addr, _ error) {
	if err := conn.SetReadDeadline(time.Now().Add(attemptTime)); err != nil {
		return nil, err
	}
	for packet := make([]byte, maxPacket); len(addresses) == 0; {
		n, from, err := conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			return nil, err
		}
		var reply dnsmessage.Message
		if from.Port() != port || reply.Unpack(packet[:n]) != nil || !reply.Response || reply.ID != query.ID {
			continue
		}
		for _, answer := range reply.Answers {
			a, ok := answer.Body.(*dnsmessage.AResource)
			if ok && strings.EqualFold(answer.Header.Name.String(), query.Questions[0].Name.String()) {
				addresses = append(addresses, netip.AddrFrom4(a.A))
			}
		}
	}
	return addresses, nil
}
