package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
)

const (
	keyInterrupt = 0x03
	keyEscape    = 0x1b
	keyDelete    = 0x7f
	// maxTyped is in characters. The session refuses, with a note, what is past its limit in bytes.
	maxTyped = 256
)

// A keyboard reads markers key by key, so that the panel can show what is being
// typed. Ctrl-Z and Ctrl-S do nothing meanwhile; the first would lose samples.
type keyboard struct {
	options Options
	mark    func(string)
	restore func()

	mu    sync.Mutex
	typed []rune
}

// inForeground reports whether a stream is a terminal that this process may use freely.
func inForeground(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok || !console.IsTerminal(file) {
		return false
	}
	// This fails on a terminal other than the controlling one, where no job control applies.
	group, err := unix.IoctlGetUint32(int(file.Fd()), unix.TIOCGPGRP)
	return err != nil || int(group) == unix.Getpgrp()
}

// openKeyboard returns nil if the input is no keyboard.
func openKeyboard(input io.Reader, o Options, mark func(string)) *keyboard {
	if !inForeground(input) {
		return nil
	}
	fd := int(input.(*os.File).Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil
	}
	k := &keyboard{options: o, mark: mark}
	k.restore = sync.OnceFunc(func() { _ = term.Restore(fd, before) }) // fails only if the terminal has gone
	go k.read(bufio.NewReader(input))
	return k
}

func (k *keyboard) close() {
	if k != nil {
		k.restore()
	}
}

func (k *keyboard) read(keys *bufio.Reader) {
	for {
		key, _, err := keys.ReadRune()
		switch {
		case err != nil:
			return
		case key == keyInterrupt:
			k.restore() // so that a second Ctrl-C is a signal again
			k.options.Interrupt()
			return
		case key == keyEscape:
			// An arrow or function key arrives as one burst that begins so.
			_, _ = keys.Discard(keys.Buffered()) // cannot fail
		default:
			if text, done := k.press(key); done {
				k.mark(text)
			}
		}
	}
}

// press edits the line, and returns a marker if the key completes one.
func (k *keyboard) press(key rune) (text string, done bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch number := int(key - '1'); {
	case key == '\r' || key == '\n':
		text, k.typed = string(k.typed), nil
		return text, true
	case len(k.typed) == 0 && number >= 0 && number < len(k.options.Keys):
		return k.options.Keys[number], true
	case key == keyDelete || key == '\b':
		k.typed = k.typed[:max(0, len(k.typed)-1)]
	case unicode.IsPrint(key) && len(k.typed) < maxTyped:
		k.typed = append(k.typed, key)
	}
	return "", false
}

// prompt is the panel's last row, or empty without a keyboard.
func (k *keyboard) prompt() string {
	if k == nil {
		return ""
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.typed) > 0 {
		return string(k.typed) + "_"
	}
	var hint strings.Builder
	for i, text := range k.options.Keys {
		fmt.Fprintf(&hint, "[%d] %s  ", i+1, text)
	}
	return hint.String() + "type, then Enter"
}
