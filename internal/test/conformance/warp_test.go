package conformance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// blockSource has the functions that callsSource lacks.
const blockSource = `kernel void blocks(global uint *p) {
	uint2 x = intel_sub_group_block_read2(p);
	sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
	intel_sub_group_block_write2(p, x.yx + get_sub_group_id() + get_num_sub_groups());
}`

// The built-in device's own functions stand in for the four instructions here.
func TestWhatNVIDIAIsSuppliedComputes(t *testing.T) {
	const instructions = `#define __cleat_own static __attribute__((overloadable))
		uint __cleat_here(void) { return sub_group_ballot(1).x; }
		uint __cleat_shfl(uint mask, uint x, uint lane) { return mask == __cleat_here() ? sub_group_shuffle(x, lane) : 0; }
		uint __cleat_vote(uint mask, uint x) { return sub_group_ballot(x).x | (mask ^ __cleat_here()); }
		void __cleat_sync(uint mask) { sub_group_barrier(CLK_GLOBAL_MEM_FENCE); }
	`
	text := callsSource(front.WarpSize) + blockSource
	units := Must(front.FlattenUnits(&lang.Source{Name: "k.cl", Text: []byte(text)}, &lang.Options{}, nil))
	source := cleat.Text(instructions + front.WarpFunctions(units.Read(300, nil).SubGroupCalls()) + text)
	r := builtinRig(t)
	r.checkCalls(source, front.WarpSize)

	words := make([]uint32, 64)
	words[3] = 10
	r.run(Must(Must(r.dev.Compile(r.ctx, source)).Kernel("blocks")), cleat.Grid(32).Local(32), words)
	Equal(t, []uint32{words[3], words[35]}, 1, 11)
}

func TestWhatNVIDIAIsSuppliedCompiles(t *testing.T) {
	units := Must(front.FlattenUnits(&lang.Source{Name: "k.cl", Text: []byte(callsSource(front.WarpSize) + blockSource)}, &lang.Options{}, nil))
	units.SupplyWarps(300, nil)
	clang := exec.Command(testenv.Tool(t, "clang-15"), "-x", "cl", "-target", "nvptx64--nvidiacl", "-march=sm_70",
		"-Xclang", "-target-feature", "-Xclang", "+ptx63", "-O1", "-S", "-o", "-", "-")
	var log strings.Builder
	clang.Stdin, clang.Stderr = strings.NewReader(units[0].Text), &log
	ptx, err := clang.Output()
	if err != nil || log.Len() > 0 {
		t.Fatalf("%v\n%s", err, &log)
	}
	for _, instruction := range []string{"activemask.b32", "shfl.sync.idx.b32", "vote.sync.ballot.b32", "bar.warp.sync"} {
		if !strings.Contains(string(ptx), instruction) {
			t.Errorf("the code has no %s", instruction)
		}
	}
}
