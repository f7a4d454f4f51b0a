package spirv_test

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	emit "github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, selection string, options ...cleat.Option) *cleat.Device {
	t.Helper()
	dev, err := cleat.Open(append([]cleat.Option{cleat.Select(selection), cleat.Output(io.Discard)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	return dev
}

func onEveryDevice(t *testing.T, test func(t *testing.T, dev *cleat.Device)) {
	for _, d := range must(cleat.Devices()) {
		if d.Kind != cleat.Simulator {
			t.Run(d.Platform, func(t *testing.T) { test(t, open(t, strconv.Itoa(d.Index))) })
		}
	}
}

// pipe runs a tool on input. Its error holds what the tool printed.
func pipe(t testing.TB, input []byte, tool string, args ...string) ([]byte, error) {
	cmd := exec.Command(testenv.Tool(t, tool), args...)
	var log bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	out, err := cmd.Output()
	if err != nil {
		return nil, &toolError{tool + ": " + log.String()}
	}
	return out, nil
}

type toolError struct{ log string }

func (e *toolError) Error() string { return e.log }

func assemble(t testing.TB, text string, args ...string) []byte {
	t.Helper()
	data, err := pipe(t, []byte(text), "spirv-as", append([]string{"--target-env", "spv1.4", "-o", "-", "-"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func validate(t *testing.T, module []byte) {
	t.Helper()
	if _, err := pipe(t, module, "spirv-val", "-"); err != nil {
		t.Error(err)
	}
}

// clang compiles OpenCL C with LLVM.
func clang(t testing.TB, text string, flags ...string) ([]byte, error) {
	flags = append([]string{"-target", "spir64", "-Xclang", "-finclude-default-header", "-w", "-c", "-emit-llvm", "-o", "-", "-x", "cl", "-"}, flags...)
	bitcode, err := pipe(t, []byte(text), "clang-15", flags...)
	if err != nil {
		t.Fatal(err)
	}
	return pipe(t, bitcode, "llvm-spirv-15", "-o", "-")
}

func compile(t testing.TB, name, text string) []byte {
	t.Helper()
	data, err := emit.Compile(&lang.Source{Name: name, Text: []byte(text), Read: os.ReadFile}, &lang.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withEachCompiler runs a subtest with the module from cleat, and with those
// from LLVM, without and with optimisation.
func withEachCompiler(t *testing.T, path, text, standard string, test func(t *testing.T, module []byte)) {
	t.Run("cleat", func(t *testing.T) { test(t, compile(t, path, text)) })
	for _, level := range []string{"-O0", "-O2"} {
		t.Run("clang"+level, func(t *testing.T) {
			// LLVM's vectoriser makes types that its translator refuses.
			module, err := clang(t, text, level, "-fno-slp-vectorize", "-cl-std="+standard, "-I", filepath.Dir(path))
			if err != nil {
				t.Fatal(err)
			}
			test(t, module)
		})
	}
}

func load(t *testing.T, dev *cleat.Device, module []byte, options ...cleat.BuildOption) *cleat.Program {
	t.Helper()
	p, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", module), options...)
	if err != nil {
		t.Fatalf("%+v", err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func launch(t *testing.T, p *cleat.Program, name string, grid cleat.Range, args ...any) error {
	k, err := p.Kernel(name)
	if err != nil {
		return err
	}
	defer k.Close()
	return k.Run(t.Context(), grid, args...)
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want an error with %q", err, w)
		}
	}
}
