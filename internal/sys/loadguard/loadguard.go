// Package loadguard keeps a driver that hangs or crashes while it loads from
// taking the program with it, or from doing so twice.
//
// A hang is left behind on its goroutine. A crash cannot be survived, so a note on
// disk says that a library is being loaded, and the next start learns from a note
// that was never taken back.
package loadguard

import (
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// The reasons for which a library is passed over.
var (
	ErrHung    = errors.New("it hangs while it loads")
	ErrCrashed = errors.New("it ended a process while it loaded, and is passed over; cleat doctor tries it again")
)

// PassedOver reports whether err is one of those.
func PassedOver(err error) bool { return errors.Is(err, ErrHung) || errors.Is(err, ErrCrashed) }

// Patience returns how long a library may take to load.
func Patience() time.Duration {
	if seconds, err := strconv.ParseUint(os.Getenv("CLEAT_DRIVER_TIMEOUT"), 10, 24); err == nil && seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return 10 * time.Second
}

// Load calls load, which loads the library, unless that has ended a process or
// has just hung. After an error, load may still be running.
func Load(library string, load func()) error {
	n := openNote(library)
	defer n.close()
	if err := n.begin(); err != nil {
		return err
	}
	done := make(chan struct{})
	go func() {
		load()
		close(done)
	}()
	select {
	case <-done:
		n.write(loaded)
		return nil
	case <-time.After(Patience()):
		n.write(hung())
		return errHung()
	}
}

func errHung() error {
	return errs.Errorf("%w: it took over %v, and is passed over for a minute; if it is only slow, set CLEAT_DRIVER_TIMEOUT to more seconds", ErrHung, Patience())
}
