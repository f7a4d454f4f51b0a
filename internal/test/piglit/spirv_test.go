package piglit

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var validate = flag.Bool("validate", false, "pass each SPIR-V module to spirv-val")

// module compiles a test's source to SPIR-V.
func module(t *testing.T, fsys fs.FS, f *file) ([]byte, error) {
	o := &lang.Options{DriverFlags: []string{f.config.values["build_options"]}}
	if f.config.values["clc_version_min"] >= "20" {
		o.Standard = "CL2.0"
	}
	data, err := spirv.Compile(&lang.Source{Name: f.path, Text: []byte(f.text), Read: front.Reader(fsys)}, o)
	if err != nil {
		return nil, err
	}
	if *validate {
		cmd := exec.Command(testenv.Tool(t, "spirv-val"), "-")
		cmd.Stdin = bytes.NewReader(data)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("spirv-val: %s", out)
		}
	}
	return data, nil
}

// TestFromSPIRV compiles each test to a module, and loads that. A test that
// fails must fail from source too.
func TestFromSPIRV(t *testing.T) {
	roots, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "piglit"), "usr/lib/*/piglit"))
	if len(roots) != 1 {
		t.Fatalf("want one installation of piglit, found %q", roots)
	}
	fsys, dev := os.DirFS(roots[0]), open(t, "builtin")
	if *device != "" {
		dev = open(t, *device)
	}
	names, err := List(fsys)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			err := run(ctx, dev, fsys, name, func(f *file) (*cleat.Program, error) {
				data, err := module(t, fsys, f)
				if err != nil {
					return nil, err
				}
				options := []cleat.BuildOption{cleat.LenientBounds()}
				if flush := "-cl-denorms-are-zero"; strings.Contains(f.config.values["build_options"], flush) {
					options = append(options, cleat.DriverFlags(flush))
				}
				p, err := dev.Compile(ctx, cleat.Bytes(name, data), options...)
				if err == nil && strings.Contains(p.Log(), "as OpenCL C") {
					counts["were translated after the driver refused them"]++
					t.Log(p.Log())
				}
				return p, err
			})
			switch {
			case err == nil:
				counts["pass"]++
			case Run(ctx, dev, fsys, name, cleat.LenientBounds()) != nil:
				counts["do not pass from source either"]++
			default:
				t.Errorf("%s: %.1000s", name, fmt.Sprintf("%+v", err))
			}
		})
	}
	t.Logf("on %s: %v", dev.Name(), counts)
}
