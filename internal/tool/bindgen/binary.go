package bindgen

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

func isBinary(data []byte) bool { return spirv.Is(data) || bundled.Is(data) }

// embeddable matches the paths that go:embed takes as they are.
var embeddable = regexp.MustCompile(`^([\pL\d_][\pL\d_ .+-]*/)*[\pL\d_][\pL\d_ .+-]*$`)

func (p *Program) loadBinary(file, dir string, data []byte) (err error) {
	from, err1 := filepath.Abs(dir)
	to, err2 := filepath.Abs(file)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	p.Name, p.Binary, p.Digest = under(from, to), data, fmt.Sprintf("%x", sha256.Sum256(data))
	p.Embed = embeddable.MatchString(p.Name)
	if !p.Embed {
		p.Name = filepath.Base(file)
	}
	if len(p.Defines) > 0 || len(p.IncludeDirs) > 0 || p.Standard != "" {
		return errors.New("-D, -I and --std are for source; give them when this file is built")
	}
	if bundled.Is(data) {
		p.unit, err = p.bundleUnit(data)
	} else {
		p.unit, err = moduleUnit(data)
	}
	return err
}

func moduleUnit(data []byte) (*ast.Unit, error) {
	m, err := spirv.Parse(data)
	if err != nil {
		return nil, err
	}
	return &ast.Unit{Kernels: m.Kernels}, nil
}
