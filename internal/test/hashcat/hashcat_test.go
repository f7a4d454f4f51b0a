package hashcat

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/arm64"
	"github.com/cleat-go/cleat/internal/target/native/x86"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	files = flag.String("files", "m00620_a1-pure.cl m06221-pure.cl m03200-pure.cl m21700-pure.cl m00000_a3-optimized.cl",
		"the `patterns` of the files to compile, such as m*.cl")
	simd = flag.String("simd", "avx2", "the `level` to compile for, on any machine")
)

var targets = map[string]jit.Target{"avx2": x86.AVX2, "avx512": x86.AVX512, "neon": arm64.NEON{}}

// options are what hashcat's host code would pass for a processor.
const options = `-I. -DKERNEL_STATIC -DINCLUDE_PATH=. -DXM2S(x)=#x -DM2S(x)=XM2S(x)
	-DLOCAL_MEM_TYPE=2 -DVENDOR_ID=8 -DCUDA_ARCH=0 -DVECT_SIZE=1 -DDEVICE_TYPE=2
	-DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0
	-DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0 -DFIXED_LOCAL_SIZE=1 -DFIXED_LOCAL_SIZE_COMP=1
	-DSCRYPT_N=1024 -DSCRYPT_R=1 -DSCRYPT_P=1 -DSCRYPT_TMTO=1 -DSCRYPT_TMP_ELEM=8`

func TestKernelsBecomeMachineCode(t *testing.T) {
	dir := filepath.Join(testenv.Corpus(t, "hashcat-data"), "usr/share/hashcat/OpenCL")
	for pattern := range strings.FieldsSeq(*files) {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { compile(t, path) })
		}
	}
}

func compile(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	source := &lang.Source{Name: filepath.Base(path), Text: text, Read: front.Reader(os.DirFS(filepath.Dir(path)))}
	p, err := front.CheckToRun(source, &lang.Options{DriverFlags: strings.Fields(options)})
	if err != nil {
		t.Fatal(err)
	}
	preview := cpu.Preview{Compiler: jit.Compiler{Target: targets[*simd]}, Global: []int{1 << 16}}
	for _, name := range p.KernelNames() {
		start := time.Now()
		f, err := p.Lower(name, front.LowerOptions{})
		if err != nil {
			t.Fatal(err)
		}
		code, err := preview.Compile(f)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if code.End == 0 {
			t.Errorf("%s has no code", name)
		}
		t.Logf("%s: %d functions, %d kB of code, %v", name, len(f.Funcs()), code.End>>10, time.Since(start).Round(time.Millisecond))
	}
}
