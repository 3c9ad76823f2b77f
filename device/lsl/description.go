package lsl

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spindle-eeg/spindle/device"
)

const (
	session = "default"
	maxRate = 1e6
)

// A description is the XML that says what a stream is and where to reach it.
type description struct {
	XMLName       xml.Name `xml:"info"`
	Name          string   `xml:"name"`
	Type          string   `xml:"type"`
	ChannelCount  int      `xml:"channel_count"`
	Format        format   `xml:"channel_format"`
	SourceID      string   `xml:"source_id"`
	Rate          float64  `xml:"nominal_srate"`
	Version       string   `xml:"version"`
	CreatedAt     float64  `xml:"created_at"`
	UID           string   `xml:"uid"`
	Session       string   `xml:"session_id"`
	Hostname      string   `xml:"hostname"`
	V4Address     string   `xml:"v4address"`
	DataPort      uint16   `xml:"v4data_port"`
	ServicePort   uint16   `xml:"v4service_port"`
	V6Address     string   `xml:"v6address"`
	V6DataPort    uint16   `xml:"v6data_port"`
	V6ServicePort uint16   `xml:"v6service_port"`
	Details       details  `xml:"desc"`
}

// details are left out of the short form that answers a query.
type details struct {
	Channels *channelList `xml:"channels"`
}

type channelList struct {
	Channel []channel `xml:"channel"`
}

type channel struct {
	Label string `xml:"label"`
	Unit  string `xml:"unit"`
	Type  string `xml:"type"`
}

func parseDescription(text []byte) (description, error) {
	var d description
	if err := xml.Unmarshal(text, &d); err != nil {
		return d, fmt.Errorf("its description is malformed: %w", err)
	}
	// The UID goes into a request line.
	if d.Name == "" || d.UID == "" || strings.ContainsFunc(d.UID, func(r rune) bool { return r <= ' ' }) {
		return d, errors.New("its description lacks a name or a UID")
	}
	return d, nil
}

func (d description) encode() []byte {
	text, _ := xml.Marshal(d) // every field is a string or a number
	return append([]byte(`<?xml version="1.0"?>`), text...)
}

func (d description) checkChannels() error {
	if d.ChannelCount < 1 || d.ChannelCount > device.MaxChannels {
		return fmt.Errorf("it has %d channels; 1 to %d are allowed", d.ChannelCount, device.MaxChannels)
	}
	return nil
}

// checkMarkers reports why a stream cannot be a source of markers.
func (d description) checkMarkers() error {
	switch {
	case d.Format == stringFormat:
	case d.Format.size() == 0:
		return fmt.Errorf("it carries %q values, not markers", d.Format)
	case d.Rate != 0:
		return fmt.Errorf("it carries samples at %g Hz, not markers", d.Rate)
	}
	return d.checkChannels()
}

// checkSignal reports why a stream cannot be a source of samples.
func (d description) checkSignal() error {
	switch {
	case d.Format.size() == 0:
		return fmt.Errorf("it carries %q values, not samples", d.Format)
	case d.Rate == 0:
		return errors.New("it has no regular rate")
	case math.IsNaN(d.Rate) || d.Rate < 1e-3 || d.Rate > maxRate:
		return fmt.Errorf("it states a rate of %g Hz", d.Rate)
	}
	return d.checkChannels()
}

// channels describes every channel, with blanks if the stream does not.
func (d description) channels() []channel {
	if list := d.Details.Channels; list != nil && len(list.Channel) == d.ChannelCount {
		return list.Channel
	}
	return make([]channel, d.ChannelCount)
}
