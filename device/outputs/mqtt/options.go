package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/spindle-eeg/spindle/device/internal/mdns"
)

const (
	mqttTimeout   = 5 * time.Second
	mqttKeepAlive = 10 * time.Second
	maxTopicBytes = 512
)

// Options say where and how to publish. Only Broker is needed.
type Options struct {
	// Broker is mqtts://HOST[:PORT], or without TLS mqtt://HOST[:PORT].
	Broker string
	// Topic is what this device's topics begin with. The default is spindle/HOSTNAME.
	Topic          string
	User, Password string
	// CA is a PEM file of the authority to trust instead of the system's. Cert and
	// Key are those of a certificate to present to the broker.
	CA, Cert, Key string
}

// Check finds what is wrong with the options, without opening any file.
func (o Options) Check() error {
	broker, secure, err := parseBroker(o.Broker)
	switch {
	case err != nil:
		return err
	case o.Password != "" && o.User == "" && broker.User == nil:
		return errors.New("an MQTT password needs a user name")
	case !secure && o.CA+o.Cert+o.Key != "":
		return errors.New("certificates were given, but the broker's address asks for no TLS: use mqtts://")
	}
	_, err = o.topic()
	return err
}

func (o Options) clientOptions() (options *mqtt.ClientOptions, topic string, err error) {
	if err := o.Check(); err != nil {
		return nil, "", err
	}
	broker, secure, _ := parseBroker(o.Broker)
	topic, _ = o.topic()
	options = mqtt.NewClientOptions().AddBroker(broker.String()).
		SetClientID("spindle" + rand.Text()[:16]). // 23 characters is all that a broker must accept
		SetUsername(o.User).SetPassword(o.Password).
		SetProtocolVersion(4).SetAutoReconnect(false).
		SetKeepAlive(mqttKeepAlive).SetPingTimeout(mqttTimeout).
		SetConnectTimeout(mqttTimeout).SetWriteTimeout(mqttTimeout)
	config, err := o.tlsConfig()
	if mdns.IsLocal(broker.Hostname()) {
		options.SetCustomOpenConnectionFn(dialNeighbour(secure))
	}
	return options.SetTLSConfig(config), topic, err
}

// dialNeighbour connects to a broker at a .local name, which Go's own resolver cannot find.
func dialNeighbour(secure bool) mqtt.OpenConnectionFunc {
	return func(broker *url.URL, o mqtt.ClientOptions) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(context.Background(), mqttTimeout)
		defer cancel()
		conn, err := mdns.DialContext(ctx, "tcp", broker.Host)
		if err != nil || !secure {
			return conn, err
		}
		config := o.TLSConfig.Clone()
		config.ServerName = broker.Hostname()
		encrypted := tls.Client(conn, config)
		if err := encrypted.HandshakeContext(ctx); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		return encrypted, nil
	}
}

// parseBroker never quotes the address, which may hold a password.
func parseBroker(address string) (broker *url.URL, secure bool, err error) {
	ports := map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883", "tls": "8883"}
	broker, err = url.Parse(address)
	if err != nil || ports[broker.Scheme] == "" || broker.Hostname() == "" || len(broker.Path) > 1 {
		return nil, false, errors.New("the broker must be mqtts://HOST[:PORT], or mqtt://HOST[:PORT] for no TLS")
	}
	broker.Host = net.JoinHostPort(broker.Hostname(), cmp.Or(broker.Port(), ports[broker.Scheme]))
	return broker, ports[broker.Scheme] == "8883", nil
}

func (o Options) topic() (string, error) {
	topic := strings.TrimSuffix(o.Topic, "/")
	if topic == "" {
		host, err := os.Hostname()
		if err != nil {
			return "", fmt.Errorf("the topic has no default: %w", err)
		}
		topic = "spindle/" + host
	}
	reserved := strings.ContainsAny(topic, "+#") || topic[0] == '$'
	plain := utf8.ValidString(topic) && !strings.ContainsFunc(topic, unicode.IsControl)
	if reserved || !plain || len(topic) > maxTopicBytes {
		return "", fmt.Errorf("the MQTT topic %.80q must be plain text of at most %d bytes, without +, # or a leading $", topic, maxTopicBytes)
	}
	return topic, nil
}

func (o Options) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if o.CA != "" {
		pem, err := os.ReadFile(o.CA)
		if err != nil {
			return nil, fmt.Errorf("the broker's authority: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the broker's authority: %s holds no PEM certificate", o.CA)
		}
	}
	if o.Cert+o.Key != "" {
		certificate, err := tls.LoadX509KeyPair(o.Cert, o.Key)
		if err != nil {
			return nil, fmt.Errorf("the certificate for the broker: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
