package cache

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample() *Entry {
	return &Entry{Label: Label{"program", "dir/é \"k\".cl", "a device"}, Meta: []byte(`{"log":"a\nb"}`), Data: []byte("code\nmore code")}
}

func TestFormat(t *testing.T) {
	key, golden := hashParts([]string{"a", "b"}), must(os.ReadFile("testdata/entry.golden"))
	if got := must(sample().encode(key)); !bytes.Equal(got, golden) {
		t.Errorf("got\n%s", got)
	}
	if e := decode(golden); e == nil || e.Label != sample().Label || !bytes.Equal(e.Data, sample().Data) || !bytes.Equal(e.Meta, sample().Meta) {
		t.Errorf("decoded %+v", e)
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c, key := &Cache{t.TempDir(), 1 << 20}, NewKey("k")
	check(t, c.Put(key, sample()))
	whole := must(os.ReadFile(c.path(key)))
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		if decode(whole[:i]) != nil || decode(flipped) != nil {
			t.Fatalf("damage at byte %d passes", i)
		}
	}
	check(t, os.WriteFile(c.path(NewKey("other")), whole, 0o600))
	if c.Get(NewKey("other")) != nil || c.Get(key) == nil {
		t.Error("an entry must serve its own key and no other")
	}
}

func TestKeys(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") || NewKey("a") == NewKey("a", "") {
		t.Error("different parts have one key")
	}
	const path = "github.com/cleat-go/cleat"
	for want, info := range map[string]*debug.BuildInfo{
		"v1.0.0": {Main: debug.Module{Path: path, Version: "v1.0.0"}},
		"v1.1.0": {Main: debug.Module{Path: "app", Version: "v9.0.0"}, Deps: []*debug.Module{{Path: path, Version: "v1.1.0"}}},
		"v1.2.0": {Deps: []*debug.Module{{Path: path, Version: "v1.1.0", Replace: &debug.Module{Version: "v1.2.0"}}}},
	} {
		if got := versionIn(info); got != want {
			t.Errorf("the version is %q, want %q", got, want)
		}
	}
	old, before := version, NewKey("k")
	defer func() { version = old }()
	if version = func() string { return "v2" }; NewKey("k") == before {
		t.Error("the key does not depend on the version")
	}
}

func TestEvictsTheLeastRecentlyUsed(t *testing.T) {
	c := &Cache{t.TempDir(), 3500}
	put := func(name string, age time.Duration) {
		check(t, c.Put(NewKey(name), &Entry{Label: Label{Name: name}, Data: make([]byte, 900)}))
		check(t, os.Chtimes(c.path(NewKey(name)), time.Time{}, time.Now().Add(-age)))
	}
	foreign, abandoned := filepath.Join(c.Dir, "notes.cleat"), filepath.Join(c.Dir, "."+NewKey("x").String()+suffix+"123")
	for _, path := range []string{foreign, abandoned} {
		check(t, os.WriteFile(path, make([]byte, 9000), 0o600))
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-48*time.Hour)))
	}
	put("a", 3*time.Hour)
	put("b", 2*time.Hour)
	put("c", time.Hour)
	c.Get(NewKey("a"))
	put("d", time.Minute)
	var names []string
	for _, item := range must(c.List()) {
		names = append(names, item.Name)
	}
	if !slices.Equal(names, []string{"a", "d", "c"}) {
		t.Errorf("the cache holds %v", names)
	}
	if err := c.Put(NewKey("big"), &Entry{Data: make([]byte, 4000)}); err == nil {
		t.Error("an entry over the limit was stored")
	}
	if n, _, err := c.Clear(); n != 3 || err != nil {
		t.Errorf("cleared %d entries (%v)", n, err)
	}
	if left := must(os.ReadDir(c.Dir)); len(left) != 1 || left[0].Name() != "notes.cleat" {
		t.Errorf("the folder holds %v", left)
	}
}

func TestOpen(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("CLEAT_CACHE", "")
	t.Setenv("CLEAT_CACHE_MIB", "")
	if c := must(Open("")); !strings.HasPrefix(c.Dir, home) || filepath.Base(c.Dir) != "cleat" || c.Limit != defaultLimit {
		t.Errorf("the default is %+v", c)
	}
	t.Setenv("CLEAT_CACHE", "off")
	t.Setenv("CLEAT_CACHE_MIB", "3")
	if off, given := must(Open("")), must(Open(home)); off != nil || *given != (Cache{home, 3 << 20}) {
		t.Errorf("got %+v and %+v", off, given)
	}
	t.Setenv("CLEAT_CACHE_MIB", "3G")
	if _, err := Open(home); err == nil || !strings.Contains(err.Error(), "CLEAT_CACHE_MIB") {
		t.Errorf("got %v", err)
	}
}

// TestMain lets a test start this binary as a process that rewrites one entry
// until it is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv("CLEAT_TEST_WRITER")
	if dir == "" {
		os.Exit(m.Run())
	}
	c := &Cache{dir, 1 << 30}
	for i, start := 0, time.Now(); time.Since(start) < time.Minute; i++ {
		if err := c.Put(NewKey("k"), &Entry{Data: bytes.Repeat([]byte{byte(i)}, writtenSize)}); err != nil {
			panic(err)
		}
		fmt.Println(i)
	}
}

const writtenSize = 1 << 20

func TestWritersRaceAndAreKilled(t *testing.T) {
	if os.PathSeparator != '/' {
		t.Skip("on Windows a half-written entry is a miss")
	}
	c := &Cache{t.TempDir(), 1 << 30}
	whole := func() {
		t.Helper()
		if e := c.Get(NewKey("k")); e == nil || len(e.Data) != writtenSize || bytes.Count(e.Data, e.Data[:1]) != writtenSize {
			t.Fatal("the entry is not one writer's whole entry")
		}
	}
	halfWritten := func() bool { return slices.ContainsFunc(must(c.files()), temporary) }
	// Go on until a kill has come half-way through a write.
	for round := 0; round < 2 || !halfWritten(); round++ {
		if round == 200 {
			t.Fatal("no writer was caught half-way")
		}
		var writers []*exec.Cmd
		for range 2 {
			w := exec.CommandContext(t.Context(), must(os.Executable()))
			w.Env = append(os.Environ(), "CLEAT_TEST_WRITER="+c.Dir, "TMPDIR="+c.Dir)
			out := must(w.StdoutPipe())
			check(t, w.Start())
			must(bufio.NewReader(out).ReadString('\n'))
			writers = append(writers, w)
		}
		for range 10 {
			whole()
		}
		for _, w := range writers {
			w.Process.Kill()
			w.Wait()
		}
		whole()
	}
	if items := must(c.List()); len(items) != 1 {
		t.Errorf("the cache lists %v", items)
	}
	if _, _, err := c.Clear(); err != nil || halfWritten() {
		t.Errorf("Clear left a temporary file (%v)", err)
	}
}
