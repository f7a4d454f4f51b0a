package amd_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	update    = flag.Bool("update", false, "rebuild testdata/sample.hsaco")
	darktable = flag.Bool("darktable", false, "compile all of darktable's files for every generation")
)

func golden() []byte { return must(os.ReadFile("testdata/sample.hsaco")) }

// TestParse needs no library.
func TestParse(t *testing.T) {
	if *update {
		os.WriteFile("testdata/sample.hsaco", compile(t, "gfx1030", sample(), amd.Source, amd.Executable), 0o666)
	}
	o := must(amd.Parse(golden()))
	want := amd.Kernel{
		Name: "mirror", LocalMemory: 16384, WavefrontSize: 32, MaxGroupSize: 64, RequiredLocal: [3]int{8, 8, 1},
		ScalarRegisters: 13, VectorRegisters: 6, Waves: 4, MaxWaves: 16,
		Params: []amd.Param{
			{Name: "image", Type: "image2d_t", Kind: "image", AddressSpace: "constant", Access: "read_only", Size: 8},
			{Name: "out", Type: "float4*", Kind: "global_buffer", AddressSpace: "global", Offset: 8, Size: 8},
			{Name: "extra", Type: "int*", Kind: "dynamic_shared_pointer", AddressSpace: "local", Offset: 16, Size: 4},
		},
	}
	if o.Target != "gfx1030" || o.Version != 4 || len(o.Kernels) != 2 || !reflect.DeepEqual(o.Kernels[1], want) || !o.Kernels[0].Params[1].Const {
		t.Fatalf("got %s %d %+v", o.Target, o.Version, o.Kernels)
	}
	code, descriptor := must(o.Symbol("mirror")), must(o.Symbol("mirror.kd"))
	if !bytes.Contains(must(o.Section(".text")), code) || len(descriptor) != 64 || binary.LittleEndian.Uint32(descriptor) != 16384 {
		t.Errorf("the code is %x and the descriptor %x", code, descriptor)
	}
	if !slices.ContainsFunc(o.Symbols, func(s amd.Symbol) bool { return s.Name == "scale" && s.Section == ".text" && s.Function }) ||
		!slices.ContainsFunc(o.Sections, func(s amd.Section) bool { return s.Name == ".note" }) {
		t.Errorf("got %v and %v", o.Symbols, o.Sections)
	}
	_, err := o.Symbol("gone")
	refused(t, err, `no symbol "gone"`)
	_, err = o.Section("gone")
	refused(t, err, `no section "gone"`)
}

func TestVersion3(t *testing.T) {
	c := compiler(t)
	if c.Version() > "2.6" {
		t.Skip("LLVM 18 stopped writing this version")
	}
	for _, target := range must(c.Targets()) {
		o := must(amd.Parse(compile(t, target.Name, []byte("\t.text\n"), amd.Assembly, amd.Object, "-mcode-object-version=3")))
		if o.Version != 3 || o.Target != target.Name {
			t.Errorf("%s is read as %s, version %d", target.Name, o.Target, o.Version)
		}
	}
}

func readAll(data []byte) error {
	o, err := amd.Parse(data)
	if err != nil {
		return err
	}
	for _, s := range o.Symbols {
		o.Symbol(s.Name)
		o.Section(s.Section)
	}
	return nil
}

func TestDamage(t *testing.T) {
	good := golden()
	for i := range good {
		if readAll(good[:i]) == nil {
			t.Fatalf("the first %d bytes were accepted", i)
		}
		for _, b := range []byte{0, 0xdd, 0xff} { // 0xdd starts a list of up to 2³² items
			bad := bytes.Clone(good)
			bad[i] = b
			readAll(bad)
		}
	}
	at := bytes.Index(good, []byte("amdhsa.kernels")) + len("amdhsa.kernels")
	for filler, want := range map[byte]string{0xdd: "metadata", 0x91: "nested too deeply"} {
		bad := bytes.Clone(good)
		copy(bad[at:], bytes.Repeat([]byte{filler}, 100))
		refused(t, readAll(bad), "damaged", want)
	}
	refused(t, readAll(sample()), "not an AMD code object")
	refused(t, readAll(must(os.ReadFile(must(os.Executable())))), "not an AMD code object")
}

func FuzzParse(f *testing.F) {
	f.Add(golden())
	f.Fuzz(func(_ *testing.T, data []byte) { readAll(data) })
}

// TestOccupancy compares the estimate with the compiler's comment, for kernels
// that are made to need more and more registers.
func TestOccupancy(t *testing.T) {
	var text []byte
	for i, registers := range []string{"v3", "v24", "v40", "v47", "v65", "v96", "v130", "v250", "s70", "s84", "s95"} {
		text = append(text, "kernel void k"+strconv.Itoa(i)+`(void) { __asm volatile("" ::: "`+registers+"\"); }\n"...)
	}
	for _, target := range []string{"gfx700", "gfx803", "gfx900", "gfx90a", "gfx1010", "gfx1030"} {
		assembly := compile(t, target, text, amd.Source, amd.Assembly)
		comments := regexp.MustCompile(`; Occupancy: (\d+)`).FindAllSubmatch(assembly, -1)
		kernels := must(amd.Parse(compile(t, target, assembly, amd.Assembly, amd.Object))).Kernels
		if len(kernels) != 11 || len(comments) != 11 {
			t.Fatalf("%s: %d kernels and %d comments", target, len(kernels), len(comments))
		}
		for i, k := range kernels {
			if strconv.Itoa(k.Waves) != string(comments[i][1]) {
				t.Errorf("%s: %+v, want %s", target, k, comments[i][0])
			}
		}
	}
}

// TestDarktable takes every sixth file, each for one generation, unless
// -darktable asks for all.
func TestDarktable(t *testing.T) {
	files := must(filepath.Glob(filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels/*.cl")))
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for g, target := range generations {
		var count, kernels, instructions int
		for i, file := range files {
			if *darktable || i%18 == 6*g+1 {
				k, n := compareWithLLVM(t, target, file)
				count, kernels, instructions = count+1, kernels+k, instructions+n
			}
		}
		t.Logf("%s: %d files, %d kernels, %d instructions", target, count, kernels, instructions)
	}
}
