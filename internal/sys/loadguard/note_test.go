//go:build linux || darwin || windows

package loadguard

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/store/cache"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const library = "/no/such/driver.so"

// newCache makes an empty cache the one in use.
func newCache(t *testing.T) *cache.Cache {
	c := &cache.Cache{Dir: t.TempDir()}
	UseCache(c.Dir)
	return c
}

// die begins to load the library, in a process that ends there.
func die() error {
	n := openNote(library)
	defer n.close()
	return n.begin()
}

// letTimePass makes the note a day old. Its name depends on the library alone, so
// that all programs share it.
func letTimePass(t *testing.T, c *cache.Cache) {
	path := filepath.Join(c.NotesDir(), fmt.Sprintf("%x", sha256.Sum256([]byte(library))))
	Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-24*time.Hour)))
}

func TestOneKillDoesNotLoseADriverForGood(t *testing.T) {
	c := newCache(t)
	Check(t, die())
	Is(t, die(), ErrCrashed)
	Is(t, die(), ErrCrashed)
	letTimePass(t, c)
	Check(t, Load(library, func() {}))
	Check(t, Load(library, func() {}))
}

func TestASecondCrashIsFinal(t *testing.T) {
	c := newCache(t)
	Check(t, die())
	Is(t, die(), ErrCrashed)
	letTimePass(t, c)
	Check(t, die())
	Is(t, die(), ErrCrashed)
	letTimePass(t, c)
	Is(t, die(), ErrCrashed)
}

func TestAdoptedCrashIsFinalAndOtherNotesStay(t *testing.T) {
	kept := newCache(t)
	Check(t, Load("/no/other.so", func() {}))
	watched := newCache(t)
	Check(t, die())
	Is(t, die(), ErrCrashed)
	Check(t, Adopt(watched, kept))

	UseCache(kept.Dir)
	letTimePass(t, kept)
	Is(t, die(), ErrCrashed)
	other := openNote("/no/other.so")
	defer other.close()
	Equal(t, []string{string(Must(os.ReadFile(other.path)))}, "1: loaded")
}

func TestMorePatienceIsTriedAtOnce(t *testing.T) {
	newCache(t)
	t.Setenv("CLEAT_DRIVER_TIMEOUT", "1")
	Is(t, Load(library, func() { <-t.Context().Done() }), ErrHung)
	Is(t, Load(library, func() {}), ErrHung)
	t.Setenv("CLEAT_DRIVER_TIMEOUT", "30")
	Check(t, Load(library, func() {}))
}
