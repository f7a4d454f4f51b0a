package programs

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
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	files = flag.String("files", "m00620_a1-pure.cl m06221-pure.cl m03200-pure.cl m21700-pure.cl m00000_a3-optimized.cl m17200_a1-pure.cl",
		"the `patterns` of hashcat's files to compile, such as m*.cl")
	flavours = flag.Bool("flavours", false, "also compile GROMACS's non-bonded kernels in all their flavours")
	simd     = flag.String("simd", "avx2", "the `level` to compile for, on any machine")
)

var targets = map[string]jit.Target{"avx2": x86.AVX2, "avx512": x86.AVX512, "neon": arm64.NEON{}}

// A program is a file of a corpus, and the options that its host code builds it with.
type program struct {
	name    string
	root    string // the folder that the file and the options are relative to
	file    string
	options string
}

// hashcat returns the files that -files names, with the options for a processor.
func hashcat(t testing.TB) (programs []program) {
	const options = `-I. -DKERNEL_STATIC -DINCLUDE_PATH=. -DXM2S(x)=#x -DM2S(x)=XM2S(x)
		-DLOCAL_MEM_TYPE=2 -DVENDOR_ID=8 -DCUDA_ARCH=0 -DVECT_SIZE=1 -DDEVICE_TYPE=2
		-DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0
		-DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0 -DFIXED_LOCAL_SIZE=1 -DFIXED_LOCAL_SIZE_COMP=1
		-DSCRYPT_N=1024 -DSCRYPT_R=1 -DSCRYPT_P=1 -DSCRYPT_TMTO=1 -DSCRYPT_TMP_ELEM=8`
	root := filepath.Join(testenv.Corpus(t, "hashcat-data"), "usr/share/hashcat/OpenCL")
	for pattern := range strings.FieldsSeq(*files) {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			programs = append(programs, program{filepath.Base(path), root, filepath.Base(path), options})
		}
	}
	return programs
}

// gromacs returns the programs of a simulation with Ewald electrostatics, as they are built
// for Intel's GPUs, with sub-groups of 8, and for an unknown vendor's, with warps of 32.
func gromacs(t testing.TB) []program {
	const (
		common = `-I. -cl-fast-relaxed-math -cl-denorms-are-zero `
		mesh   = common + `-Igromacs/ewald -Dwarp_size=32 -Dorder=4 -DthreadsPerAtom=16 -Dc_pmeMaxUnitcellShift=2.000000
			-Dc_skipNeutralAtoms=0 -Dc_virialAndEnergyCount=7 -Dc_spreadWorkGroupSize=256 -Dc_solveMaxWorkGroupSize=256
			-Dc_gatherWorkGroupSize=128 -DDIM=3 -DXX=0 -DYY=1 -DZZ=2 -DwrapX=true -DwrapY=true `
		pairs = common + `-Igromacs/nbnxm/opencl -DNBNXM_MIN_DISTANCE_SQUARED_VALUE_FLOAT=3.82e-07
			-Dc_nbnxnGpuNumClusterPerSupercluster=8 -Dc_nbnxnGpuJgroupSize=4 -Dc_centralShiftIndex=22 -DIATYPE_SHMEM `
		ewald = `-DGMX_OCL_FASTGEN_ADD_TWINCUT -DEL_EWALD_ANA -DEELNAME=_ElecEw -DVDWNAME=_VdwLJ `
		intel = `-D_INTEL_SOURCE_ -Dc_nbnxnGpuClusterSize=4`
		other = `-Dc_nbnxnGpuClusterSize=8`

		pme, nbnxm = "gromacs/ewald/pme_program.cl", "gromacs/nbnxm/opencl/nbnxm_ocl_kernels.cl"
	)
	root := filepath.Join(testenv.Corpus(t, "gromacs"), "share/gromacs/opencl")
	programs := []program{
		{"pme", root, pme, mesh + "-D_INTEL_SOURCE_"},
		{"nbnxm-sub-groups", root, nbnxm, pairs + ewald + intel},
		{"nbnxm-warps", root, nbnxm, pairs + ewald + other},
	}
	if *flavours {
		programs = append(programs, program{"nbnxm-flavours", root, nbnxm, pairs + intel})
	}
	return programs
}

func TestHashcatBecomesMachineCode(t *testing.T) {
	for _, p := range hashcat(t) {
		t.Run(p.name, p.compile)
	}
}

func TestGROMACSBecomesMachineCode(t *testing.T) {
	for _, p := range gromacs(t) {
		t.Run(p.name, p.compile)
	}
}

func (p program) text() []byte { return Must(os.ReadFile(filepath.Join(p.root, p.file))) }

// compile takes each kernel to the code that its first launch would run.
func (p program) compile(t *testing.T) {
	source := &lang.Source{Name: p.file, Text: p.text(), Read: front.Reader(os.DirFS(p.root))}
	checked, err := front.CheckToRun(source, &lang.Options{DriverFlags: strings.Fields(p.options)})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range checked.KernelNames() {
		start := time.Now()
		f, err := checked.Lower(name, front.LowerOptions{})
		if err != nil {
			t.Fatal(err)
		}
		preview := cpu.Preview{Compiler: jit.Compiler{Target: targets[*simd]}, Global: []int{1 << 16}}
		if size := f.GroupSize; size[0] != 0 {
			preview.Global = []int{size[0] << 10, size[1], size[2]}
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
