package opencl

import (
	"encoding/hex"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/cache"
)

// onCachingDevices gives test a device with an empty cache, and a function that
// builds one source on it and reports whether the cache served.
func onCachingDevices(t *testing.T, test func(t *testing.T, d *Device, build func() (*program, bool))) {
	for _, a := range Adapters() {
		if a.Info.Kind == driver.Simulator {
			continue
		}
		t.Run(a.Info.Platform, func(t *testing.T) {
			opened, err := a.Open()
			if err != nil {
				t.Skip(err)
			}
			defer opened.Close()
			d := opened.(*Device)
			d.UseCache(&cache.Cache{Dir: t.TempDir(), Limit: 1 << 30}, slog.New(slog.DiscardHandler))
			test(t, d, func() (*program, bool) {
				p, err := d.Build(t.Context(), &lang.Source{Name: "k.cl", Text: []byte("kernel void k(int n) {}")}, &lang.Options{}, driver.Settings{})
				if err != nil {
					t.Fatal(err)
				}
				return p.(*program), p.(*program).stored != nil
			})
		})
	}
}

func TestCacheFollowsTheDriver(t *testing.T) {
	onCachingDevices(t, func(t *testing.T, d *Device, build func() (*program, bool)) {
		want := func(what string, hit bool) {
			p, got := build()
			if p.Close(); got != hit {
				t.Errorf("%s: the cache served: %t", what, got)
			}
		}
		want("first", false)
		want("second", true)

		items, _ := d.cache.List()
		name, _ := hex.DecodeString(items[0].Key)
		entry := d.cache.Get(cache.Key(name))
		entry.Data = []byte(strings.Repeat("no binary ", 100))
		if err := d.cache.Put(cache.Key(name), entry); err != nil {
			t.Fatal(err)
		}
		want("a binary that the driver refuses", false)
		want("replaced", true)

		d.Adapter.Info.DriverVersion += ".1"
		want("a new driver", false)
	})
}

func TestUnlaunchedBinaryGivesWay(t *testing.T) {
	onCachingDevices(t, func(t *testing.T, d *Device, build func() (*program, bool)) {
		if !d.CompilesAtLaunch {
			t.Skip("the driver's binaries are complete")
		}
		for i, wantHit := range []bool{false, true, false, true, true} {
			p, hit := build()
			if hit != wantHit {
				t.Errorf("build %d: the cache served: %t", i, hit)
			}
			if k, err := p.Kernel("k"); err != nil {
				t.Error(err)
			} else if i > 0 {
				l := &driver.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Args: []driver.Arg{{Data: make([]byte, 4)}}}
				if err := k.Run(t.Context(), l); err != nil {
					t.Error(err)
				}
			}
			p.Close()
		}
	})
}

func TestOpenProgramIsStoredOnceSettled(t *testing.T) {
	defer func(old time.Duration) { settleTime = old }(settleTime)
	settleTime = time.Millisecond
	onCachingDevices(t, func(t *testing.T, d *Device, build func() (*program, bool)) {
		p, _ := build()
		defer p.Close()
		k, err := p.Kernel("k")
		if err == nil {
			err = k.Run(t.Context(), &driver.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Args: []driver.Arg{{Data: make([]byte, 4)}}})
		}
		for start := time.Now(); err == nil && time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
			if items, _ := d.cache.List(); len(items) == 1 {
				return
			}
		}
		t.Errorf("nothing was stored (%v)", err)
	})
}
