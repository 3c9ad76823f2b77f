// Package outputs is the home of the packages that carry a live session's
// decisions and health to the outside: lines, mqtt, lsl, pin and systemd. A
// program lists those that it wants in live.Options.Outputs, and links no other.
//
// What runs on the session's goroutines copies into a bounded queue and returns.
// Everything that can block runs in the output's Serve.
package outputs
