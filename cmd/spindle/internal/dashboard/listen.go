package dashboard

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/netutil"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/station"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	maxConnections = 64
	minTokenLength = 12
)

// Flags are the command-line flags of the dashboard.
type Flags struct {
	Listen    string   `placeholder:"[HOST:]PORT" help:"Serve the dashboard, /metrics and /healthz. A bare port is for this machine alone; any other address needs --token."`
	Token     string   `env:"SPINDLE_TOKEN" placeholder:"TEXT" help:"What clients must present (default: none, but a new one for the stored files). Other users can see a command line, so prefer the variable or the config file."`
	AllowHost []string `placeholder:"NAME" help:"Further host names by which clients reach this machine."`
	TLSCert   string   `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate."`
	TLSKey    string   `name:"tls-key" placeholder:"FILE" help:"The certificate's PEM key."`
}

// Check finds what is wrong with the flags, without opening anything.
func (f Flags) Check() error {
	if f.Listen == "" {
		return nil
	}
	host, _, err := f.address()
	switch {
	case err != nil:
		return err
	case f.Token == "" && !isLoopback(host):
		return fmt.Errorf("--listen %s is open to other machines, so it needs a token: set SPINDLE_TOKEN or --token", f.Listen)
	case f.Token == "" && len(f.AllowHost) > 0:
		return errors.New("--allow-host lets other machines in through a proxy, so it needs a token: set SPINDLE_TOKEN or --token")
	case f.Token != "" && len(f.Token) < minTokenLength:
		return fmt.Errorf("the token is easy to guess: give %d characters or more", minTokenLength)
	case (f.TLSCert == "") != (f.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	return nil
}

// address takes both 8080 and :8080 for a bare port.
func (f Flags) address() (host, port string, err error) {
	port = f.Listen
	if strings.Contains(f.Listen, ":") {
		host, port, err = net.SplitHostPort(f.Listen)
	}
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", "", fmt.Errorf("--listen %s is neither a port such as 8080 nor an address such as 0.0.0.0:8080", f.Listen)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	return host, port, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

// A Server is the [live.Output] that serves the dashboard.
type Server struct {
	live.Tally
	// URL is where a browser finds the page.
	URL      string
	listener net.Listener
	guard    guard
	station  *station.Station
}

// Listen binds the port that the flags name. Without a token the page is open,
// and one is made up for the stored files.
func Listen(f Flags, st *station.Station) (*Server, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	host, port, _ := f.address()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	s := &Server{
		Tally:    live.Tally{Name: "dashboard"},
		listener: netutil.LimitListener(listener, maxConnections), station: st,
		guard: guard{token: cmp.Or(f.Token, rand.Text()), open: f.Token == ""},
	}

	machine, _ := os.Hostname() // without one, addresses still work
	names := append([]string{"localhost", host}, f.AllowHost...)
	if !isLoopback(host) && machine != "" {
		names = append(names, machine, machine+".local")
	}
	for _, name := range names {
		s.guard.names = append(s.guard.names, strings.ToLower(name))
	}

	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() && machine != "" {
		host = machine
	}
	scheme := "http"
	if f.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(f.TLSCert, f.TLSKey)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("--tls-cert and --tls-key: %w", err), s.Close())
		}
		scheme, s.listener = "https", tls.NewListener(s.listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	s.URL = scheme + "://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/"
	return s, nil
}

// Close releases the port.
func (s *Server) Close() error { return s.listener.Close() }
