package bindgen

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// generate writes the bindings of a file into the package in dir.
func generate(t *testing.T, file, dir, pkg string) string {
	t.Helper()
	p, err := Load(file, dir, lang.Options{}, os.ReadFile)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Verify(t.Context()); err != nil {
		t.Fatal(err)
	}
	name := Exported(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	text, err := p.Generate(Names{Package: pkg, Type: name, Prefix: name})
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(dir, name+"_cleat.go"), string(text))
	return string(text)
}

func TestDarktableInOnePackage(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels/*.cl"))
	dir, kernels := testenv.Module(t), 0
	for _, file := range files {
		kernels += strings.Count(generate(t, file, dir, "darktable"), ".RunArgs(")
	}
	if len(files) < 36 || kernels < 289 {
		t.Errorf("only %d files with %d kernels", len(files), kernels)
	}
	testenv.Go(t, dir, "vet", ".")
}

func TestEmbedsWhatAnyCompilerMayInclude(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"plain.h", "named.h", "asked.h", "commented.h"} {
		testenv.WriteFile(t, filepath.Join(dir, name), "")
	}
	testenv.WriteFile(t, filepath.Join(dir, "k.cl"), `#define NAMED "named.h"
#ifdef VENDOR
#include "plain.h"
#include "missing.h"
#include NAMED
#if __has_include("asked.h")
#endif
#endif
/*
#include "commented.h"
*/
kernel void k() {}`)
	p, err := Load(filepath.Join(dir, "k.cl"), dir, lang.Options{}, os.ReadFile)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Sorted(maps.Keys(p.Files)), []string{"asked.h", "k.cl", "named.h", "plain.h"}; !slices.Equal(got, want) {
		t.Errorf("it embeds %v, want %v", got, want)
	}
}

func TestExported(t *testing.T) {
	for name, want := range map[string]string{
		"blur_x": "BlurX", "BLUR_X": "BlurX", "rgbToHSL": "RgbToHSL", "Lab_2_XYZ": "Lab2XYZ", "m_1_2": "M1_2",
		"__x": "X", "_": "X", "3d-lut": "X3dLut", "été $1": "Été1", "名": "X名",
	} {
		if got := Exported(name); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}
