package cleat

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/store/cache"
)

// A programSet holds a device's open programs and its builds in progress, so
// that equal requests get one of them.
//
// Only a build can tell which files a source includes. So the key leaves them
// out, each build records what it read, and a request that finds the same in
// its own file system may share it.
type programSet struct {
	mu    sync.Mutex
	byKey map[cache.Key][]*sharedProgram
}

// A sharedProgram is a back end's program and the Programs that use it.
type sharedProgram struct {
	set   *programSet
	key   cache.Key
	users int // guarded by set.mu

	done    chan struct{} // closed when the next five are set
	drv     driver.Program
	entry   string
	err     error
	reads   fileReads
	private bool // the result is for the request that built it alone

	mu      sync.Mutex
	kernels map[string]driver.Kernel
}

type buildFunc func(*driver.Source) (drv driver.Program, entry string, err error)

// get returns a program that the caller must release, and whether another
// request built it.
func (s *programSet) get(ctx context.Context, src *driver.Source, opts *driver.Options, build buildFunc) (p *sharedProgram, shared bool, err error) {
	key := cache.NewKey(src.Name, string(src.Text), opts.Identity(), fmt.Sprint(src.FS == nil))
	var unfit []*sharedProgram
	for {
		if p, shared = s.join(key, unfit); !shared {
			p.build(ctx, *src, build)
			break
		}
		select {
		case <-p.done:
		case <-ctx.Done():
			p.release()
			return nil, false, ctx.Err()
		}
		if !p.private && p.reads.holdIn(src.FS) {
			break
		}
		unfit = append(unfit, p)
		p.release()
	}
	if p.err != nil {
		p.release()
		return nil, false, p.err
	}
	return p, shared, nil
}

// join becomes a user of a program with that key, or else of a new one that
// the caller must build.
func (s *programSet) join(key cache.Key, unfit []*sharedProgram) (p *sharedProgram, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.byKey[key] {
		if !slices.Contains(unfit, p) {
			p.users++
			return p, true
		}
	}
	if s.byKey == nil {
		s.byKey = map[cache.Key][]*sharedProgram{}
	}
	p = &sharedProgram{set: s, key: key, users: 1, done: make(chan struct{}), private: true, kernels: map[string]driver.Kernel{}}
	s.byKey[key] = append(s.byKey[key], p)
	return p, false
}

func (p *sharedProgram) build(ctx context.Context, src driver.Source, build buildFunc) {
	defer close(p.done) // even if the user's file system panics
	if src.FS != nil {
		p.reads = fileReads{}
		src.FS = recordingFS{src.FS, p.reads}
	}
	p.drv, p.entry, p.err = build(&src)
	if p.err != nil {
		p.private = ctx.Err() != nil
		return
	}
	v, ok := p.drv.(driver.VolatileProgram)
	p.private = ok && v.Volatile()
}

func (p *sharedProgram) release() {
	s := p.set
	s.mu.Lock()
	p.users--
	last := p.users == 0
	if last {
		s.byKey[p.key] = slices.DeleteFunc(s.byKey[p.key], func(other *sharedProgram) bool { return other == p })
		if len(s.byKey[p.key]) == 0 {
			delete(s.byKey, p.key)
		}
	}
	s.mu.Unlock()
	if last && p.err == nil {
		p.drv.Close()
	}
}

func (p *sharedProgram) kernel(name string) (driver.Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k, ok := p.kernels[name]; ok {
		return k, nil
	}
	k, err := p.drv.Kernel(name)
	if err == nil {
		p.kernels[name] = k
	}
	return k, err
}

// fileReads maps what a build asked of its file system, "read NAME" or
// "stat NAME", to a digest of the answer. A missing file counts too, since one
// that appears can hide another.
type fileReads map[string]string

func (r fileReads) digest() string {
	return cache.NewKey(fmt.Sprintf("%q", map[string]string(r))).String()
}

// holdIn reports whether fsys gives the same answers.
func (r fileReads) holdIn(fsys fs.FS) bool {
	again := recordingFS{fsys, fileReads{}}
	// In reverse order each stat precedes the read that relied on it.
	for _, question := range slices.Backward(slices.Sorted(maps.Keys(r))) {
		switch verb, name, _ := strings.Cut(question, " "); verb {
		case "stat":
			_, _ = again.Stat(name) // recorded
		case "read":
			_, _ = again.ReadFile(name) // recorded
		}
		if again.reads[question] != r[question] {
			return false
		}
	}
	return true
}

// A recordingFS is for one goroutine.
type recordingFS struct {
	fsys  fs.FS
	reads fileReads
}

// Open cannot tell what is then read, so it records an answer that never holds.
func (r recordingFS) Open(name string) (fs.File, error) {
	r.reads["open "+name] = "opened"
	return r.fsys.Open(name)
}

func (r recordingFS) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(r.fsys, name)
	r.reads["read "+name] = fmt.Sprintf("%x %t", sha256.Sum256(data), err == nil)
	return data, err
}

func (r recordingFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(r.fsys, name)
	r.reads["stat "+name] = "none"
	if err == nil {
		r.reads["stat "+name] = fmt.Sprint(info.Mode().Type(), info.Size())
	}
	return info, err
}
