package jit

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/launch"
	"github.com/cleat-go/cleat/internal/spmd"
)

// maxVariants bounds the code that a kernel keeps. The least recently used goes first.
const maxVariants = 64

type kernel struct {
	Compiler
	f       *ir.Func
	cores   int64
	traits  spmd.Traits
	tallies []spmd.Tally
	outside []int // the regions whose bytes a launch brings
	locals  []int // the local arguments

	mu       sync.Mutex
	words    []steeringWord
	scratch  key
	variants []*variant // the most recently used first
}

// variant is the code for launches with one key.
type variant struct {
	key   key
	best  atomic.Pointer[program]
	all   []*program // a job may still be running one that has lost its place
	tuner tuner
	users int // running jobs, plus one while the kernel lists it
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
	m.Lanes = compiled.Lanes
	p := &program{Program: compiled.Program, machine: m}
	if p.code, err = mapCode(compiled.Bytes); err != nil {
		return nil, err
	}
	v.all = append(v.all, p)
	return p, nil
}

func newKernel(c Compiler, f *ir.Func) *kernel {
	k := &kernel{Compiler: c, f: f, cores: int64(runtime.GOMAXPROCS(0)), traits: spmd.TraitsOf(f), words: steeringWords(f)}
	k.tallies = spmd.TalliesOf(f)
	k.tallies = k.tallies[:min(len(k.tallies), maxTallies)]
	for i, r := range f.Regions {
		switch {
		case r.Origin == ir.Argument && r.Space == ir.Local:
			k.locals = append(k.locals, i)
		case r.Origin != ir.Scratch && r.Origin != ir.Null:
			k.outside = append(k.outside, i)
		}
	}
	return k
}

func (k *kernel) Start(l *launch.Launch) (launch.Job, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	v, err := k.variantFor(k.describe(l, &k.scratch))
	if err != nil {
		return nil, err
	}
	v.users++
	var j *job
	if n := len(v.jobs); n > 0 {
		j, v.jobs = v.jobs[n-1], v.jobs[:n-1]
	} else {
		j = &job{kernel: k, variant: v}
	}
	j.begin(l)
	return j, nil
}

func (k *kernel) variantFor(want *key) (*variant, error) {
	for i, v := range k.variants {
		if v.key.fixed == want.fixed && slices.Equal(v.key.rest, want.rest) {
			copy(k.variants[1:], k.variants[:i])
			k.variants[0] = v
			return v, nil
		}
	}
	start := time.Now()
	s, err := k.prepare(want)
	if err != nil {
		return nil, err
	}
	v := &variant{key: key{want.fixed, slices.Clone(want.rest)}, users: 1}
	p, err := v.add(s, s.machine)
	if err != nil {
		return nil, err
	}
	v.best.Store(p)
	v.tuner.source, v.tuner.tried, v.tuner.compiling = s, []spmd.Machine{p.machine}, time.Since(start)
	v.tuner.done.Store(k.Lanes != 0 || Untuned)
	if len(k.variants) == maxVariants {
		k.variants[maxVariants-1].drop()
		k.variants = k.variants[:maxVariants-1]
	}
	k.variants = slices.Insert(k.variants, 0, v)
	return v, nil
}

func (v *variant) drop() {
	if v.users--; v.users == 0 {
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
