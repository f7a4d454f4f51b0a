package aot

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

func TestParsePTXLog(t *testing.T) {
	usage, rest := parsePTXLog(`k.cl:1:2: warning: mind this
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'a' for 'sm_90'
ptxas info    : Function properties for a
ptxas         .     64 bytes stack frame, 12 bytes spill stores, 20 bytes spill loads
ptxas info    : Used 255 registers, used 1 barriers, 2048 bytes smem, 372 bytes cmem[0]
ptxas info    : Function properties for helper
ptxas         .     8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'b' for 'sm_90'
ptxas info    : Used 10 registers
`)
	want := map[string]bundled.Usage{
		"a": {Registers: 255, LocalMemory: 2048, ScratchMemory: 64, SpillBytes: 12, Architecture: "sm_90"},
		"b": {Registers: 10, Architecture: "sm_90"},
	}
	if !maps.Equal(usage, want) || rest != "k.cl:1:2: warning: mind this" {
		t.Errorf("got %v and %q", usage, rest)
	}
}

// TestCompleteUsage has a stand-in for the assembler, whose log ends after 4 KiB.
func TestCompleteUsage(t *testing.T) {
	ptx, names := ".version 9.0\n", []string{}
	for i := range 40 {
		names = append(names, fmt.Sprint("k", i+1))
		ptx += fmt.Sprintf("\n.entry k%d(\n)\n{\n\t{\n\tcall f%[1]d;\n\t}\n}\n.func f%[1]d()\n{\n}", i+1)
	}
	assemble := func(ptx []byte) (log string) {
		if text := string(ptx); strings.Count(text, ".func") != 40 || strings.Count(text, "{") != strings.Count(text, "}") {
			t.Fatalf("the text is broken:\n%s", text)
		}
		for _, m := range regexp.MustCompile(`\.entry k(\d+)`).FindAllSubmatch(ptx, -1) {
			log += fmt.Sprintf("ptxas info : Compiling entry function 'k%s' for 'sm_90'\nptxas %250s Used %[1]s registers\n", m[1], "")
		}
		return log[:min(len(log), 4096)]
	}
	usage, _ := parsePTXLog(assemble([]byte(ptx)))
	completeUsage(usage, []byte(ptx+"\n.metadata_section {\n\x00"), names, assemble)
	for i, name := range names {
		if usage[name].Registers != i+1 {
			t.Errorf("%s has %+v", name, usage[name])
		}
	}
}

func TestWarps(t *testing.T) {
	for usage, want := range map[bundled.Usage][2]int{
		{Architecture: "sm_90", Registers: 32}:                                  {64, 64},
		{Architecture: "sm_90a", Registers: 33}:                                 {48, 64},
		{Architecture: "sm_90", Registers: 255}:                                 {8, 64},
		{Architecture: "sm_90", Registers: 16, LocalMemory: 48 << 10}:           {32, 64},
		{Architecture: "sm_86", Registers: 16, RequiredLocal: [3]int{32, 1, 1}}: {16, 48},
		{Architecture: "sm_999", Registers: 16}:                                 {},
	} {
		if active, limit := warps(usage); [2]int{active, limit} != want {
			t.Errorf("%+v: %d of %d, want %v", usage, active, limit, want)
		}
	}
}

func TestSectionName(t *testing.T) {
	for want, info := range map[string]driver.Info{
		"nvidia-h100-80gb-hbm3": {Platform: "NVIDIA CUDA", Name: "NVIDIA H100 80GB HBM3"},
		"intel-xeon-2-20ghz":    {Platform: "Intel(R) OpenCL", Name: "Intel(R) Xeon(R) @ 2.20GHz"},
		"pocl-cpu":              {Platform: "Portable Computing Language", Name: "cpu"},
		"driver-source":         {Name: "../source"},
	} {
		if got := sectionName(&info); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
