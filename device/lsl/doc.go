// Package lsl speaks version 1.10 of the Lab Streaming Layer protocol, over IPv4.
//
// An [Inlet] is a device.Source that reads another program's stream, and
// [Markers] reads its markers, with timestamps on this machine's clock. An [Outlet]
// publishes streams of samples and of text; pushing to one copies the data and
// returns, without allocating or waiting for a reader.
//
// The protocol has no authentication or encryption. So unlike liblsl, both ends
// keep to this machine unless they are given an address.
package lsl
