package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/store/cache"
)

func TestCacheCommand(t *testing.T) {
	cleatRun(t, "cache").fails(t, 1, "CLEAT_CACHE is off")
	dir := filepath.Join(t.TempDir(), "a cache")
	t.Setenv("CLEAT_CACHE", dir)
	contains(t, cleatRun(t, "cache").ok(t), "0 entries", dir, "256 MiB")
	contains(t, cleatRun(t, "cache", "--json").ok(t), "[]")
	contains(t, cleatRun(t, "cache", "dir").ok(t), dir+"\n")
	cleatRun(t, "cache", "purge").fails(t, 2, "purge")

	for _, name := range []string{"blur.cl", "cut.cl"} {
		if err := must(cache.Open("")).Put(cache.NewKey(name), &cache.Entry{Label: cache.Label{Kind: "program", Name: name, Device: "a GPU"}}); err != nil {
			t.Fatal(err)
		}
	}
	write(t, filepath.Join(dir, cache.NewKey("cut.cl").String()+".cleat"), []byte("cleat"))
	write(t, filepath.Join(dir, "mine.txt"), nil)
	contains(t, cleatRun(t, "cache", "list").ok(t), "blur.cl  a GPU", "damaged", "2 entries")
	contains(t, cleatRun(t, "cache", "clear").ok(t), "Removed 2 entries")
	if left := must(os.ReadDir(dir)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestCacheJSONFormat(t *testing.T) {
	var out bytes.Buffer
	err := writeCacheJSON(&out, []cache.Item{{Label: cache.Label{Kind: "tuning", Name: "n", Device: "d"}, Key: "k", Size: 3, Used: time.Unix(1, 5)}})
	const want = `[{"key":"k","kind":"tuning","name":"n","device":"d","size":3,"used":"1970-01-01T00:00:01Z"}]`
	if got := strings.Join(strings.Fields(out.String()), ""); err != nil || got != want {
		t.Errorf("got %s (%v)", got, err)
	}
}
