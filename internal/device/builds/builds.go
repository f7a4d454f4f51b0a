// Package builds lets equal requests to one device share a build.
package builds

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A Set holds a device's open programs and its builds in progress, so
// that equal requests get one of them.
//
// Only a build can tell which files a source includes. So the key leaves them
// out, each build records what it read, and a request that finds the same in
// its own file system may share it.
type Set struct {
	mu    sync.Mutex
	byKey map[key][]*Build
}

// A Build is a back end's program and the count of its users.
type Build struct {
	set   *Set
	key   key
	users int // guarded by set.mu

	done    chan struct{} // closed when the next five are set
	Program driver.Program
	Entry   string // the section of a bundle that it was made from
	err     error
	reads   reads
	private bool // the result is for the request that built it alone

	mu      sync.Mutex
	kernels map[string]driver.Kernel
}

// A key is all that decides a build, but for the included files.
type key struct {
	name     string
	text     [sha256.Size]byte
	includes bool // the source can have any
	options  lang.Key
	lenient  bool
}

// A Func builds a source, of which it must read the includes on one goroutine.
type Func func(*lang.Source) (drv driver.Program, entry string, err error)

// Get returns a program that the caller must release, and whether another
// request built it.
func (s *Set) Get(ctx context.Context, src *lang.Source, opts *lang.Options, lenient bool, build Func) (p *Build, shared bool, err error) {
	k := key{src.Name, sha256.Sum256(src.Text), src.Read != nil, opts.Key(), lenient}
	var unfit []*Build
	for {
		p, shared = s.join(k, unfit)
		if !shared {
			p.build(ctx, *src, build)
			break
		}
		select {
		case <-p.done:
		case <-ctx.Done():
			p.Release()
			return nil, false, ctx.Err()
		}
		if !p.private && p.reads.holdIn(src) {
			break
		}
		unfit = append(unfit, p)
		p.Release()
	}
	if p.err != nil {
		p.Release()
		return nil, false, p.err
	}
	return p, shared, nil
}

// join becomes a user of a program with that key, or else of a new one that
// the caller must build.
func (s *Set) join(k key, unfit []*Build) (p *Build, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.byKey[k] {
		if !slices.Contains(unfit, p) {
			p.users++
			return p, true
		}
	}
	if s.byKey == nil {
		s.byKey = map[key][]*Build{}
	}
	p = &Build{set: s, key: k, users: 1, done: make(chan struct{}), private: true, kernels: map[string]driver.Kernel{}}
	s.byKey[k] = append(s.byKey[k], p)
	return p, false
}

func (p *Build) build(ctx context.Context, src lang.Source, build Func) {
	defer close(p.done) // even if the user's file system panics
	if read := src.Read; read != nil {
		p.reads = reads{}
		src.Read = func(path string) ([]byte, error) {
			data, err := read(path)
			p.reads[path] = digest(data, err)
			return data, err
		}
	}
	p.Program, p.Entry, p.err = build(&src)
	if p.err != nil {
		p.private = ctx.Err() != nil
		return
	}
	p.private = driver.IsPrivate(p.Program)
}

// Release ends one use. The last closes the program.
func (p *Build) Release() {
	s := p.set
	s.mu.Lock()
	p.users--
	last := p.users == 0
	if last {
		s.byKey[p.key] = lists.DeleteFunc(s.byKey[p.key], func(other *Build) bool { return other == p })
		if len(s.byKey[p.key]) == 0 {
			delete(s.byKey, p.key)
		}
	}
	s.mu.Unlock()
	if last && p.err == nil {
		p.Program.Close()
	}
}

// Kernel returns one of the program's kernels, the same to every user.
func (p *Build) Kernel(name string) (driver.Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k, ok := p.kernels[name]; ok {
		return k, nil
	}
	k, err := p.Program.Kernel(name)
	if err == nil {
		p.kernels[name] = k
	}
	return k, err
}

// Includes returns a digest of the files that the build read. It reports false if
// the build is private, since it may then depend on more.
func (p *Build) Includes() (digest string, complete bool) {
	return cache.NewKey(fmt.Sprintf("%x", map[string][sha256.Size]byte(p.reads))).String(), !p.private
}

// reads maps each path that a build asked for to a digest of the answer. A missing
// file counts too, since one that appears can hide another.
type reads map[string][sha256.Size]byte

func digest(data []byte, err error) [sha256.Size]byte {
	if err != nil {
		return [sha256.Size]byte{}
	}
	return sha256.Sum256(data)
}

// holdIn reports whether a source gets the same answers.
func (r reads) holdIn(src *lang.Source) bool {
	for path, answer := range r {
		if digest(src.Read(path)) != answer {
			return false
		}
	}
	return true
}
