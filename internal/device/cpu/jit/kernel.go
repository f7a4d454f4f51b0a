package jit

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// maxKinds bounds the kinds of launch that a kernel is fitted to, since the properties
// of launches multiply. Any further kind gets general code. None is ever compiled twice.
const maxKinds = 48

type kernel struct {
	Compiler
	f       *ir.Func
	cores   int64
	traits  specialise.Traits
	tallies []specialise.Tally
	outside []int // the regions whose bytes a launch brings
	locals  []int // the local arguments

	mu       sync.Mutex
	words    []specialise.Word
	sizes    specialise.Magnitudes
	lost     int // see specialise.Args
	scratch  key
	variants []*variant // the most recently used first

	group, roundGroups size   // see fixGroup
	localSizes         []size // of the locals
}

// variant is the code for launches with one key.
type variant struct {
	key   key
	ready chan struct{} // closed when best or err is set
	err   error
	best  atomic.Pointer[program]
	all   []*program // a job may still be running one that has lost its place
	tuner tuner
	users int // running jobs and compilations, plus one while the kernel lists it
	jobs  []*job
}

// program is mapped code.
type program struct {
	*spmd.Program
	machine spmd.Machine
	code    executable
}

// add compiles s in one more way.
func (v *variant) add(s *source, m spmd.Machine) (*program, error) {
	compiled, err := s.compile(m)
	if err != nil {
		return nil, err
	}
	m.Lanes, m.Items, m.Spread = compiled.Lanes, compiled.Items%compiled.Lanes, compiled.Spread
	code, err := mapCode(compiled.Bytes)
	if err != nil {
		return nil, err
	}
	p := &program{compiled.Program, m, code}
	lists.Push(&v.all, p)
	return p, nil
}

func newKernel(c Compiler, f *ir.Func) *kernel {
	own := f.Clone()      // f is only to be read
	if len(f.Sites) > 0 { // Go's parameters are copied to variables, and ignored results computed
		new(opt.Config).Run(own, opt.Tidy, opt.Promote)
	}
	k := &kernel{Compiler: c, f: f, cores: int64(runtime.GOMAXPROCS(0)), traits: specialise.TraitsOf(f), words: specialise.WordsOf(own)}
	k.tallies, k.sizes = specialise.TalliesOf(own), specialise.MagnitudesOf(own)
	k.tallies = k.tallies[:min(len(k.tallies), maxTallies)]
	for i, r := range f.Regions {
		switch {
		case r.Origin == ir.Argument && r.Space == lang.Local:
			lists.Push(&k.locals, i)
		case r.Origin != ir.Scratch && r.Origin != ir.Null:
			lists.Push(&k.outside, i)
		}
	}
	k.localSizes = make([]size, len(k.locals))
	return k
}

func (k *kernel) Start(ctx context.Context, l *launch.Launch) (launch.Job, error) {
	j, spec := k.newJob(l)
	if spec != nil {
		k.inBackground(j.variant, func(v *variant) { k.compileFirst(v, spec) })
	}
	if j.best.Load() == nil {
		var err error
		select {
		case <-j.ready:
			err = j.err
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			j.Release()
			return nil, err
		}
	}
	j.begin(l)
	return j, nil
}

// newJob returns a job of the variant for l. If that is new, it also returns
// what the caller must compile it for.
func (k *kernel) newJob(l *launch.Launch) (j *job, spec *spmd.Spec) {
	k.mu.Lock()
	defer k.mu.Unlock()
	want := k.describe(l, k.General, &k.scratch)
	i := k.find(want)
	if i < 0 && len(k.variants) >= maxKinds {
		k.describe(l, true, want)
		i = k.find(want)
	}
	if i < 0 {
		i, spec = len(k.variants), want.spec(k)
		lists.Push(&k.variants, &variant{key: key{want.kind, want.shared, want.lost, slices.Clone(want.rest)}, ready: make(chan struct{}), users: 1})
	}
	v := k.variants[i]
	copy(k.variants[1:], k.variants[:i])
	k.variants[0] = v
	return k.jobOf(v), spec
}

// jobOf returns an idle job, which counts as a user of v. The caller holds k.mu.
func (k *kernel) jobOf(v *variant) (j *job) {
	v.users++
	if n := len(v.jobs); n > 0 {
		j, v.jobs = v.jobs[n-1], v.jobs[:n-1]
		return j
	}
	return &job{kernel: k, variant: v}
}

// find returns the place of the variant that has a key, or -1.
//
//go:noinline
func (k *kernel) find(want *key) int {
	return slices.IndexFunc(k.variants, func(v *variant) bool { return v.key.equal(want) })
}

func (k *kernel) compileFirst(v *variant, spec *spmd.Spec) {
	defer close(v.ready)
	start := time.Now()
	s, err := k.prepare(spec)
	var p *program
	if err == nil {
		p, err = v.add(s, s.machine)
	}
	if err != nil {
		v.err = err
		k.mu.Lock()
		defer k.mu.Unlock()
		k.forget(v)
		return
	}
	v.tuner.source, v.tuner.compiling = s, time.Since(start)
	v.tuner.tried, v.tuner.startedPacked = []spmd.Machine{p.machine}, p.Packed
	v.tuner.spreads, _ = s.Spreads()
	v.tuner.slow = v.tuner.compiling > slowCompile
	v.tuner.done.Store(k.Choose != nil)
	v.best.Store(p)
}

// inBackground runs work on a goroutine that counts as a user of v.
func (k *kernel) inBackground(v *variant, work func(*variant)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	v.users++
	go func() {
		work(v)
		k.mu.Lock()
		defer k.mu.Unlock()
		v.drop()
	}()
}

// forget takes v off the list, if it is there.
func (k *kernel) forget(v *variant) {
	if i := slices.Index(k.variants, v); i >= 0 {
		k.variants = slices.Delete(k.variants, i, i+1)
		v.drop()
	}
}

func (v *variant) drop() {
	v.users--
	if v.users == 0 {
		for _, p := range v.all {
			p.code.unmap()
		}
	}
}

func (k *kernel) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, v := range k.variants {
		v.drop()
	}
	k.variants = nil
}
