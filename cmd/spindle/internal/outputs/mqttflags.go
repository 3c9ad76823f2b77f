package outputs

import (
	"cmp"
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
)

const (
	mqttTimeout   = 5 * time.Second
	mqttKeepAlive = 10 * time.Second
	maxTopicBytes = 512
)

// MQTTFlags are the command-line flags of the MQTT output.
type MQTTFlags struct {
	Broker   string `name:"mqtt" placeholder:"URL" help:"Publish decisions and health to mqtts://HOST[:PORT], or without TLS to mqtt://HOST[:PORT]."`
	Topic    string `name:"mqtt-topic" placeholder:"TOPIC" help:"What this device's topics begin with (default: spindle/HOSTNAME)."`
	User     string `name:"mqtt-user" placeholder:"NAME" help:"The user name for the broker."`
	Password string `name:"mqtt-password" env:"SPINDLE_MQTT_PASSWORD" placeholder:"TEXT" help:"Its password. Prefer the variable or the config file."`
	CA       string `name:"mqtt-ca" placeholder:"FILE" help:"Trust this PEM authority instead of the system's."`
	Cert     string `name:"mqtt-cert" placeholder:"FILE" help:"A PEM certificate to present to the broker."`
	Key      string `name:"mqtt-key" placeholder:"FILE" help:"The certificate's PEM key."`
}

func (f MQTTFlags) clientOptions() (options *mqtt.ClientOptions, topic string, err error) {
	broker, secure, err := parseBroker(f.Broker)
	if err != nil {
		return nil, "", err
	}
	if topic, err = f.topic(); err != nil {
		return nil, "", err
	}
	if f.Password != "" && f.User == "" && broker.User == nil {
		return nil, "", errors.New("an MQTT password needs --mqtt-user")
	}
	options = mqtt.NewClientOptions().AddBroker(broker.String()).
		SetClientID("spindle" + rand.Text()[:16]). // 23 characters is all that a broker must accept
		SetUsername(f.User).SetPassword(f.Password).
		SetProtocolVersion(4).SetAutoReconnect(false).
		SetKeepAlive(mqttKeepAlive).SetPingTimeout(mqttTimeout).
		SetConnectTimeout(mqttTimeout).SetWriteTimeout(mqttTimeout)
	if !secure && f.CA+f.Cert+f.Key != "" {
		return nil, "", errors.New("certificates were given, but --mqtt asks for no TLS: use mqtts://")
	}
	config, err := f.tlsConfig()
	return options.SetTLSConfig(config), topic, err
}

// parseBroker never quotes the address, which may hold a password.
func parseBroker(address string) (broker *url.URL, secure bool, err error) {
	ports := map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883", "ssl": "8883", "tls": "8883"}
	broker, err = url.Parse(address)
	if err != nil || ports[broker.Scheme] == "" || broker.Hostname() == "" || len(broker.Path) > 1 {
		return nil, false, errors.New("--mqtt must be mqtts://HOST[:PORT], or mqtt://HOST[:PORT] for no TLS")
	}
	broker.Host = net.JoinHostPort(broker.Hostname(), cmp.Or(broker.Port(), ports[broker.Scheme]))
	return broker, ports[broker.Scheme] == "8883", nil
}

func (f MQTTFlags) topic() (string, error) {
	topic := strings.TrimSuffix(f.Topic, "/")
	if topic == "" {
		host, err := os.Hostname()
		if err != nil {
			return "", fmt.Errorf("give --mqtt-topic: %w", err)
		}
		topic = "spindle/" + host
	}
	if strings.ContainsAny(topic, "+#") || topic[0] == '$' || len(topic) > maxTopicBytes ||
		strings.ContainsFunc(topic, unicode.IsControl) || !utf8.ValidString(topic) {
		return "", fmt.Errorf("--mqtt-topic %.80q must be plain text of at most %d bytes, without +, # or a leading $", topic, maxTopicBytes)
	}
	return topic, nil
}

func (f MQTTFlags) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if f.CA != "" {
		pem, err := os.ReadFile(f.CA)
		if err != nil {
			return nil, fmt.Errorf("--mqtt-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--mqtt-ca: %s holds no PEM certificate", f.CA)
		}
	}
	if f.Cert+f.Key != "" {
		certificate, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err != nil {
			return nil, fmt.Errorf("--mqtt-cert and --mqtt-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
