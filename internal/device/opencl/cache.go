package opencl

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/jsondoc"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A diskCache is where a device keeps its binaries. Its failures are only logged.
type diskCache struct {
	*cache.Cache
	log driver.Log
}

// UseCache implements [driver.Cacher].
func (d *Device) UseCache(c *cache.Cache, log driver.Log) {
	// A simulator's binary is only its front end's output.
	if c != nil && !d.Simulator && (!d.OwnCache || d.ownCacheIsOff()) {
		d.cache = &diskCache{c, log}
	}
}

func (a *Adapter) ownCacheIsOff() bool {
	off := a.OwnCacheOff
	return off.Name != "" && os.Getenv(off.Name) == off.Value
}

// A storedProgram is what an entry holds besides the binary.
type storedProgram struct {
	Kernels []string
	Params  bundled.Signatures // which drivers forget
	Log     string
	// Unlaunched marks a binary of PoCL's that has no code for any launch.
	Unlaunched bool
}

func (s *storedProgram) encode() []byte {
	o := jsondoc.Object()
	o.Add("kernels", jsondoc.Texts(s.Kernels))
	if len(s.Params) > 0 {
		o.Add("params", s.Params.JSON())
	}
	o.AddNonzero("log", jsondoc.Text(s.Log))
	o.AddNonzero("unlaunched", jsondoc.Bool(s.Unlaunched))
	return o.Bytes()
}

func (s *storedProgram) read(n jsondoc.Node) (err error) {
	s.Kernels, s.Log, s.Unlaunched = n.Get("kernels").Texts(), n.Get("log").Text(), n.Get("unlaunched").Bool()
	s.Params, err = bundled.ReadSignatures(n.Get("params"))
	return err
}

// A cacheSlot is the place of one program in the cache.
type cacheSlot struct {
	*diskCache
	key   cache.Key
	label cache.Label
}

// cached returns a program from the cache, or else from build, and stores it.
// The input is the text or the module that the driver would get.
func (d *Device) cached(ctx context.Context, name, input string, opts *lang.Options, build func() (*program, error)) (*program, error) {
	flags, err := d.buildFlags(opts)
	if err != nil || d.cache == nil {
		return build()
	}
	parts := []string{"program with its own names", input, flags, d.Info().Identity()}
	for _, setting := range d.Settings {
		lists.Push(&parts, os.Getenv(setting))
	}
	slot := &cacheSlot{d.cache, cache.NewKey(parts...), cache.Label{Kind: "program", Name: name, Device: d.Info().Name}}
	if entry := slot.Get(slot.key); entry != nil {
		p, err := d.load(ctx, slot, entry, opts)
		if err == nil {
			slot.log.DebugContext(ctx, "loaded program from the cache", "source", name)
			return p, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		slot.log.DebugContext(ctx, "the driver refuses a cached program", "source", name, "error", err)
	}
	p, err := build()
	if err != nil {
		return nil, err
	}
	stored := &storedProgram{Kernels: slices.Clone(p.names), Log: p.log}
	if d.CompilesAtLaunch {
		p.storeAfterLaunches(slot, stored)
	} else {
		p.store(slot, stored)
	}
	return p, nil
}

func (d *Device) load(ctx context.Context, slot *cacheSlot, entry *cache.Entry, opts *lang.Options) (*program, error) {
	var stored storedProgram
	if err := jsondoc.Read(entry.Meta, stored.read); err != nil {
		return nil, err
	}
	p, err := d.buildBinary(ctx, entry.Data, opts, lang.Signatures(stored.Params))
	if err != nil {
		return nil, err
	}
	if !slices.Equal(lists.Sorted(p.names), lists.Sorted(stored.Kernels)) {
		p.Close()
		return nil, errors.New("the driver finds other kernels in it")
	}
	p.log = stored.Log
	if stored.Unlaunched {
		// PoCL will not add to a binary that it has loaded, so the next build must
		// make a better one.
		p.onLaunch = func() { slot.Remove(slot.key) }
	}
	return p, nil
}

func (p *program) store(slot *cacheSlot, stored *storedProgram) {
	if len(stored.Kernels) == 0 {
		return // some drivers crash on any question about such a program
	}
	binary, err := p.Binary()
	if err == nil {
		stored.Params = p.allParams(stored.Kernels)
		err = slot.Put(slot.key, &cache.Entry{Label: slot.label, Meta: stored.encode(), Data: binary})
	}
	if err != nil {
		slot.log.Debug("could not cache program", "source", slot.label.Name, "error", err)
	}
}

// allParams describes each kernel that can be described.
func (p *program) allParams(names []string) bundled.Signatures {
	all := bundled.Signatures{}
	if p.exact == nil { // a module, which is read again anyway
		return all
	}
	for _, name := range names {
		if k, err := p.newKernel(name); err == nil {
			all[name] = k.sig.Params
			_ = cl.ReleaseKernel(k.handle)
		}
	}
	return all
}
