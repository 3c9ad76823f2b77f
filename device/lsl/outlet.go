package lsl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
)

// An Outlet publishes streams on one address.
type Outlet struct {
	address  netip.Addr
	standard bool // it uses the ports where liblsl looks
	// service answers queries and clock probes. discovery hears the queries
	// that are sent to all outlets, and may be nil.
	service, discovery *net.UDPConn
	audience           netip.Prefix // whose discovery queries are answered

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	streams []*stream
}

// Listen opens an outlet on an address of this machine: loopback if it is empty,
// and every interface for 0.0.0.0. With a port, as in HOST:PORT, the outlet takes
// no part in discovery, and only an inlet that asks at that port finds it.
func Listen(address string) (*Outlet, error) {
	o, err := listen(address)
	if err != nil {
		return nil, fmt.Errorf("cannot publish over LSL on %s: %w", cmp.Or(address, loopback.String()), err)
	}
	return o, nil
}

func listen(hostPort string) (*Outlet, error) {
	address, port, err := lookUp(context.Background(), hostPort)
	if err != nil {
		return nil, err
	}
	o := &Outlet{address: address, standard: port < 0}
	o.service, err = bind(o.standard, max(port, 0), func(port int) (*net.UDPConn, error) {
		return net.ListenUDP("udp4", &net.UDPAddr{IP: address.AsSlice(), Port: port})
	})
	if err != nil {
		return nil, err
	}
	if o.standard {
		if err := o.listenForDiscovery(); err != nil {
			o.service.Close()
			return nil, err
		}
		o.running.Go(func() { o.answer(o.discovery) })
	}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	o.running.Go(func() { o.answer(o.service) })
	return o, nil
}

// bind takes the first free standard port, if it should and can, and otherwise the given one.
func bind[T any](standard bool, port int, open func(port int) (T, error)) (T, error) {
	for candidate := discoveryPort + 1; standard && candidate <= lastPort; candidate++ {
		if socket, err := open(candidate); !errors.Is(err, syscall.EADDRINUSE) {
			return socket, err
		}
	}
	return open(port)
}

// Addr is where the outlet answers queries.
func (o *Outlet) Addr() netip.AddrPort {
	return netip.AddrPortFrom(o.address, o.service.LocalAddr().(*net.UDPAddr).AddrPort().Port())
}

// Close gives readers a moment to take what was pushed, and then ends all streams.
func (o *Outlet) Close() error {
	o.cancel()
	err := o.service.Close()
	if o.discovery != nil {
		o.discovery.Close()
	}
	o.running.Wait()
	return err
}
