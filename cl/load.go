package cl

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/loadguard"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A LoadOption changes what [Load] does.
type LoadOption func(*loadConfig)

type loadConfig struct{ libraries []string }

// Library makes [Load] use the named libraries and search for no others. Each
// may be a driver or a loader. It overrides CLEAT_OPENCL_LIBRARY.
func Library(names ...string) LoadOption {
	return func(c *loadConfig) { c.libraries = append(c.libraries, names...) }
}

// An Attempt tells what became of one library.
type Attempt struct {
	Library   string   // its name or path; empty if Source could not be read
	Source    string   // what suggested it, such as the path of an .icd file
	Platforms []string // the names of its working platforms, including any found before
	Devices   int      // the number of devices of those platforms
	Err       error    // why it or a platform was skipped; matches fs.ErrNotExist if it is absent
}

// state is the outcome of loading. It does not change once published.
type state struct {
	named     []string
	platforms []*platform
	attempts  []Attempt
	stuckIn   string // a library whose initialiser has not returned
}

var (
	loading sync.Mutex
	loaded  atomic.Pointer[state]
)

// Load loads the machine's drivers, once, and reports whether any has a
// platform; if none has, the error matches [PLATFORM_NOT_FOUND_KHR]. Every
// function of this package calls it. It is safe from any goroutine.
//
// If [Library] or CLEAT_OPENCL_LIBRARY (a list, separated like PATH) names
// libraries, only those are loaded. Otherwise Load tries the drivers on the
// system's ICD list, the system's loader, and vendors' libraries that are often
// installed without being listed. OCL_ICD_FILENAMES adds to the list;
// OCL_ICD_VENDORS replaces it and leaves the vendors' libraries out.
//
// A driver that fails is skipped, and [Attempts] says why. So is one that takes
// over ten seconds, and one that crashed the last process to load it. Naming other
// libraries after loading is an error.
func Load(options ...LoadOption) error {
	var c loadConfig
	for _, option := range options {
		option(&c)
	}
	s := load(c.libraries)
	switch {
	case len(c.libraries) > 0 && !slices.Equal(c.libraries, s.named):
		return errs.Errorf("cannot use %q: OpenCL drivers are already loaded", c.libraries)
	case len(s.platforms) > 0:
		return nil
	case len(s.named) > 0:
		return errs.Errorf("no OpenCL driver (%s: %v): %w", s.attempts[0].Library, s.attempts[0].Err, PLATFORM_NOT_FOUND_KHR)
	}
	return errs.Errorf("no OpenCL driver: %w", PLATFORM_NOT_FOUND_KHR)
}

// Attempts returns the libraries that [Load] tried, in order.
func Attempts() []Attempt {
	attempts := slices.Clone(current().attempts)
	for i := range attempts {
		attempts[i].Platforms = slices.Clone(attempts[i].Platforms)
	}
	return attempts
}

func current() *state {
	if s := loaded.Load(); s != nil {
		return s
	}
	return load(nil)
}

func load(named []string) *state {
	loading.Lock()
	defer loading.Unlock()
	if s := loaded.Load(); s != nil {
		return s
	}
	source := "option"
	if len(named) == 0 {
		source = "CLEAT_OPENCL_LIBRARY"
		named = envList(source)
	}
	s := &state{named: named}
	for _, name := range named {
		s.try(Attempt{Library: name, Source: source}, false)
	}
	if len(named) == 0 {
		s.search()
	}
	loaded.Store(s)
	return s
}

func envList(name string) []string {
	return lists.DeleteFunc(filepath.SplitList(dynlib.Getenv(name)), func(s string) bool { return s == "" })
}

const (
	sourceLoader = "system loader"
	sourceVendor = "known vendor library"
)

// search tries every place where a driver may be. The ICD list goes before the
// loader, which reads it too but can crash on a driver that we only skip.
func (s *state) search() {
	if !dynlib.Supported {
		s.attempts = []Attempt{{Source: sourceLoader, Err: dynlib.ErrUnsupported}}
		return
	}
	// Layers live in the loader, so calls must go through it.
	layered := dynlib.Getenv("OPENCL_LAYERS") != ""
	if layered {
		s.tryLoader()
	}
	risky := ""
	for _, a := range listedDrivers() {
		opened := s.try(a, false)
		err := s.attempts[len(s.attempts)-1].Err
		// The loader binds symbols late, so it accepts a library that lacks some.
		if err != nil && (opened && !errors.Is(err, PLATFORM_NOT_FOUND_KHR) || strs.Contains(err.Error(), "undefined symbol")) {
			risky = a.Library
		}
	}
	// An older loader would call into the table of a driver that has none.
	if i := slices.IndexFunc(s.platforms, func(p *platform) bool { return p.data != 0 }); i >= 0 {
		risky = s.platforms[i].name
	}
	switch {
	case layered:
	case risky != "":
		s.attempts = append(s.attempts, Attempt{Library: loaderNames[0], Source: sourceLoader,
			Err: errs.Errorf("not tried, since it could crash on %s", risky)})
	default:
		s.tryLoader()
	}
	if dynlib.Getenv("OCL_ICD_VENDORS") == "" {
		for _, name := range vendorNames {
			if !s.isPassedOver(name) {
				s.try(Attempt{Library: name, Source: sourceVendor}, true)
			}
		}
	}
}

func (s *state) tryLoader() {
	for _, name := range loaderNames {
		if s.try(Attempt{Library: name, Source: sourceLoader}, false) {
			return
		}
	}
}

// try loads a library, adds its new platforms and records the attempt. A
// guessed library may be a second copy of a loaded driver, so its platforms
// are also compared by name.
func (s *state) try(a Attempt, guessed bool) (opened bool) {
	var found []*platform
	if a.Err == nil {
		found, opened, a.Err = s.probe(a.Library)
	}
	before := s.platforms
	for _, p := range found {
		same := func(q *platform) bool { return q.id == p.id || guessed && q.name == p.name && q.devices > 0 }
		switch {
		case lists.Any(before, same):
		case len(before) > 0 && (p.table == 0 || before[0].table == 0):
			a.Err = errs.Errorf("%q cannot be used beside %q: one of them lacks cl_khr_icd", p.name, before[0].name)
			continue
		default:
			s.platforms = append(s.platforms, p)
		}
		lists.Push(&a.Platforms, p.name)
		a.Devices += p.devices
	}
	s.attempts = append(s.attempts, a)
	return opened
}

// probe opens a library and lists its platforms, under guard. A library that hangs
// or crashes counts as opened.
func (s *state) probe(name string) (found []*platform, opened bool, err error) {
	if s.stuckIn != "" {
		return nil, false, errs.Errorf("not tried, since %s holds up the loading of all libraries", s.stuckIn)
	}
	// A hung call may still write these, so they are read only after it has returned.
	var theirs []*platform
	var failure error
	var started, isOpen atomic.Bool
	dynlib.KeepSignals(func() { // the call inside restores nothing if it hangs
		err = loadguard.Load(name, func() {
			started.Store(true)
			dynlib.KeepSignals(func() {
				var lib dynlib.Library
				if lib, failure = dynlib.Open(name); failure == nil {
					isOpen.Store(true)
					theirs, failure = library{lib}.probe()
				}
			})
		})
		if err != nil && started.Load() && !isOpen.Load() {
			s.stuckIn = name // its initialiser has the system's lock
		}
	})
	if err != nil {
		return nil, true, err
	}
	return theirs, isOpen.Load(), failure
}

// isPassedOver reports whether a library of that base name hung or crashed.
func (s *state) isPassedOver(name string) bool {
	return lists.Any(s.attempts, func(a Attempt) bool { return filepath.Base(a.Library) == name && loadguard.PassedOver(a.Err) })
}
