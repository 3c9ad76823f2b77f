package mdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/spindle-eeg/spindle/core/testenv"
)

func ExampleLookUp() {
	fmt.Println(LookUp(context.Background(), "127.0.0.1"))
	// Output: [127.0.0.1] <nil>
}

// respond answers for laptop.local on loopback, after three replies that must not be believed.
func respond(t *testing.T) (queries *atomic.Int32) {
	testenv.Run(t, "ip", "link", "set", "lo", "multicast", "on")
	testenv.Run(t, "ip", "address", "add", "192.0.2.1/24", "dev", "lo")
	loopback, err := net.InterfaceByName("lo")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := net.ListenMulticastUDP("udp4", loopback, &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	reply := func(id uint16, name string, last byte) []byte {
		header := dnsmessage.ResourceHeader{Name: dnsmessage.MustNewName(name), Class: dnsmessage.ClassINET}
		packet, _ := (&dnsmessage.Message{
			Header:  dnsmessage.Header{ID: id, Response: true},
			Answers: []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: [4]byte{192, 0, 2, last}}}},
		}).Pack()
		return packet
	}
	queries = new(atomic.Int32)
	go func() {
		for packet := make([]byte, 512); ; {
			n, from, err := conn.ReadFromUDP(packet)
			var query dnsmessage.Message
			if err != nil || query.Unpack(packet[:n]) != nil {
				return
			}
			// The first query is lost, as on Wi-Fi.
			if queries.Add(1) > 1 && strings.EqualFold(query.Questions[0].Name.String(), "laptop.local.") {
				for _, packet := range [][]byte{{1}, reply(query.ID+1, "laptop.local.", 7), reply(query.ID, "desk.local.", 8), reply(query.ID, "laptop.local.", 1)} {
					_, _ = conn.WriteToUDP(packet, from)
				}
			}
		}
	}()
	return queries
}

func TestLocalNames(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	queries := respond(t)
	if _, err := LookUp(t.Context(), "localhost"); err != nil || queries.Load() > 0 {
		t.Errorf("another name gave %v after %d multicasts", err, queries.Load())
	}
	if got, err := LookUp(t.Context(), "Laptop.LOCAL."); fmt.Sprint(got) != "[192.0.2.1]" {
		t.Errorf("got %v, %v", got, err)
	}
	server, err := net.Listen("tcp", "192.0.2.1:1883")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	conn, err := DialContext(t.Context(), "tcp", "laptop.local:1883")
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	if _, err := DialContext(t.Context(), "tcp", "absent.local:1883"); !errors.Is(err, errNoAnswer) || !strings.Contains(err.Error(), "absent.local") {
		t.Errorf("got %v", err)
	}
}
