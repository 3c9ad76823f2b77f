// Package outputs carries a live session's decisions and health to the outside:
// standard output, an MQTT broker, Lab Streaming Layer, GPIO pins and systemd.
//
// Each is a [live.Output]. What runs on the session's goroutines copies into a
// bounded queue and returns; everything that can block runs in Serve.
package outputs
