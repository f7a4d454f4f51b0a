package cache

import (
	"os"
	"syscall"
	"testing"
)

// A limit on the size of files makes a write fail half-way, as a full disk does.
func TestFullDisk(t *testing.T) {
	c := &Cache{t.TempDir(), 1 << 30}
	t.Setenv("TMPDIR", c.Dir)
	check(t, c.Put(NewKey("k"), sample()))
	var old syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: old.Max}))
	err := c.Put(NewKey("k"), &Entry{Data: make([]byte, 2<<20)})
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	if e := c.Get(NewKey("k")); err == nil || e == nil || e.Label != sample().Label || len(must(os.ReadDir(c.Dir))) != 1 {
		t.Errorf("after the error %v the entry is %+v, among %v", err, e, must(os.ReadDir(c.Dir)))
	}
}
