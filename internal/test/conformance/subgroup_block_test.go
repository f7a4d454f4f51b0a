package conformance

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestSubGroupBlocksOfEachSize(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		checkBlocks[uint8](r, "char", "uc")
		checkBlocks[uint16](r, "short", "us")
		checkBlocks[uint64](r, "long", "ul")
	})
}

func checkBlocks[T uint8 | uint16 | uint64](r *rig, name, suffix string) {
	if !r.info.Has("cl_intel_subgroups_" + name) {
		return
	}
	text := fmt.Sprintf(`#define KERNEL __attribute__((intel_reqd_sub_group_size(8))) kernel void
	KERNEL reads(global const u%s *in, global u%[1]s *out) {
		u%[1]s4 v = intel_sub_group_block_read_%[2]s4(in);
		out[get_global_id(0)] = v.w, out[get_global_id(0) + 8] = v.y;
	}
	KERNEL k(global const u%[1]s *in, global u%[1]s *out, read_only image2d_t from, write_only image2d_t to) {
		intel_sub_group_block_write_%[2]s2(out, intel_sub_group_block_read_%[2]s4(in).wy);
		intel_sub_group_block_write_%[2]s2(out + 16, intel_sub_group_block_read_%[2]s2(from, (int2)(0)));
		intel_sub_group_block_write_%[2]s2(to, (int2)(0), intel_sub_group_block_read_%[2]s2(in + 16));
	}`, name, suffix)
	module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(text)}, &lang.Options{}))
	in := make([]T, 32)
	for i := range in {
		in[i] = ^T(i)
	}
	for _, source := range []cleat.Source{cleat.Text(text), cleat.Bytes("k.spv", module)} {
		p, parts := Must(r.dev.Compile(r.ctx, source)), make([]T, 16)
		r.run(Must(p.Kernel("reads")), cleat.Grid(8).Local(8), in, parts)
		Equal(r, parts, slices.Concat(in[24:], in[8:16])...)
		if r.info.Kind != cleat.Builtin {
			continue // Intel's runtime for CPUs drops most of a write of these sizes
		}

		// A row of the image has a word for each lane.
		first := Must(binary.Append(nil, binary.LittleEndian, in[:16]))
		spec, out := cleat.ImageSpec{Width: len(first) / 2, Height: 2, Order: cleat.R}, make([]T, 32)
		from, to := Must(cleat.UploadImage(r.dev, spec, first)), Must(cleat.UploadImage(r.dev, spec, first))
		r.run(Must(p.Kernel("k")), cleat.Grid(8).Local(8), in, out, from, to)
		Equal(r, out, slices.Concat(in[24:], in[8:16], in[:16])...)
		Equal(r, read[byte](r, to), Must(binary.Append(nil, binary.LittleEndian, in[16:]))...)
	}
}
