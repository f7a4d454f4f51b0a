package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const cleatPath = "github.com/cleat-go/cleat"

// sources has the packages that the go command listed, and what was parsed of them.
type sources struct {
	fset       *token.FileSet
	packages   map[string]*pkg // by ImportPath
	tags       []string
	root       *pkg
	kernelFile *file
	files      map[*token.File]*file
	decls      map[token.Pos]*decl // by the place of each name that they declare
	// listWork adds the other packages of the main modules, the first time it is called.
	listWork func() error
}

// A listing is what go list says of a package.
type listing struct {
	ImportPath, Name, Dir             string
	GoFiles, CgoFiles, IgnoredGoFiles []string
	Imports                           []string
	ImportMap                         map[string]string
	Standard, DepOnly                 bool
	Module                            *struct{ Path, GoVersion string }
	Error                             *struct{ Err string }
}

const listedFields = "ImportPath,Name,Dir,GoFiles,CgoFiles,IgnoredGoFiles,Imports,ImportMap,Standard,DepOnly,Module,Error"

// findSources lists the package of a file, with all that it imports, and parses the package.
// Any tags replace those of GOFLAGS.
func findSources(ctx context.Context, path string, tags []string) (*sources, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dir, base := filepath.Dir(abs), filepath.Base(abs)
	s := &sources{tags: tags, fset: token.NewFileSet(), packages: map[string]*pkg{}, files: map[*token.File]*file{}, decls: map[token.Pos]*decl{}}
	s.listWork = sync.OnceValue(func() error {
		_, err := s.list(ctx, dir, "work")
		return err
	})
	args := []string{"."}
	if strings.HasSuffix(base, "_test.go") {
		args = []string{"-test", "."}
	}
	listed, err := s.list(ctx, dir, args...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	i := slices.IndexFunc(listed, func(p *pkg) bool { return slices.Contains(p.built(), base) })
	if i < 0 {
		// "go generate -tags" does not pass its tags on, so they come from the file.
		if wanted := wantedTags(abs); tags == nil && len(wanted) > 0 {
			return findSources(ctx, path, wanted)
		}
		return nil, fmt.Errorf("%s: %w", path, whyLeftOut(listed, base))
	}
	s.root = listed[i]
	s.root.parseAround(base)
	return s, nil
}

// list runs go list, notes the packages that are new, and returns those that args name.
func (s *sources) list(ctx context.Context, dir string, args ...string) ([]*pkg, error) {
	if s.tags != nil {
		args = append([]string{"-tags=" + strings.Join(s.tags, ",")}, args...)
	}
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-e", "-deps", "-json=" + listedFields}, args...)...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), listError(err))
	}
	var named []*pkg
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		p := &pkg{sources: s}
		if err := in.Decode(&p.listing); err != nil {
			return nil, fmt.Errorf("reading what go list printed: %w", err)
		}
		if s.packages[p.ImportPath] == nil {
			s.packages[p.ImportPath] = p
		}
		if !p.DepOnly {
			named = append(named, p)
		}
	}
	return named, nil
}

func listError(err error) error {
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case !ran:
		return fmt.Errorf("reading kernels in Go takes the go command: %w", err)
	case bytes.Contains(exit.Stderr, []byte("go.mod file not found")):
		return fmt.Errorf("it is in no Go module: in its folder, run `go mod init NAME` and `go get %s`", cleatPath)
	}
	return fmt.Errorf("go list: %s", cmp.Or(oneLine(string(exit.Stderr)), err.Error()))
}

// whyLeftOut explains why no listed package has the file.
func whyLeftOut(listed []*pkg, base string) error {
	if base[0] == '_' || base[0] == '.' || filepath.Ext(base) != ".go" {
		return errors.New("the go command reads only files whose names end in .go and start with neither _ nor a dot: rename it")
	}
	for _, p := range listed {
		if slices.Contains(p.IgnoredGoFiles, base) {
			return errors.New("build constraints leave it out of its package: remove them, or meet them, as with GOOS or GOARCH")
		}
		if p.Error != nil {
			return errors.New(oneLine(p.Error.Err))
		}
	}
	return errors.New("the go command does not count it among its package's files")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// path returns the import path, without what go list adds for a package's tests.
func (l *listing) path() string {
	path, _, _ := strings.Cut(l.ImportPath, " [")
	return path
}

// built returns the files that a build would compile.
func (l *listing) built() []string {
	if l.ImportPath != "math" {
		return slices.Concat(l.GoFiles, l.CgoFiles)
	}
	// Package math has assembly for some functions on most processors, and none on this one.
	portable := build.Default
	portable.GOOS, portable.GOARCH = "linux", "mips64le"
	return slices.DeleteFunc(slices.Concat(l.GoFiles, l.IgnoredGoFiles), func(name string) bool {
		ok, _ := portable.MatchFile(l.Dir, name) // a file that cannot be read is left out
		return !ok || strings.HasSuffix(name, "_test.go")
	})
}

// goVersion returns the version of the language that the package is written in.
func (l *listing) goVersion() string {
	if l.Module == nil {
		tags := build.Default.ReleaseTags
		return tags[len(tags)-1]
	}
	// The go command takes a go.mod that names no version to mean this one.
	return "go" + cmp.Or(l.Module.GoVersion, "1.16")
}
