package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// A lane is what a work-item knows as it calls a function of its sub-group.
type lane struct {
	own, size, most int
	x               []int64 // of each lane
	here            []int   // the lanes that make the call
}

// undefined is the result that OpenCL leaves open.
const undefined = math.MinInt64

func (l lane) from(i int) int64 {
	if !slices.Contains(l.here, i) {
		return undefined
	}
	return l.x[i]
}

// fold combines the values of the lanes that are here, from lo up to hi.
func (l lane) fold(lo, hi int, total int64, op func(a, b int64) int64) int64 {
	for _, i := range l.here {
		if lo <= i && i < hi {
			total = op(total, l.x[i])
		}
	}
	return total
}

// odd returns the ballot of the odd values.
func (l lane) odd() (ballot uint64) {
	for _, i := range l.here {
		ballot |= uint64(l.x[i]&1) << i
	}
	return ballot
}

func truthOf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// A subGroupCall is an expression of the int x, which is from -20 to 20, and its value.
type subGroupCall struct {
	text string
	want func(l lane) int64
}

func plus(a, b int64) int64   { return a + b }
func lesser(a, b int64) int64 { return min(a, b) }
func larger(a, b int64) int64 { return max(a, b) }

// uniformCalls are made by all of a sub-group.
var uniformCalls = []subGroupCall{
	{"get_sub_group_size() * 100 + get_max_sub_group_size()", func(l lane) int64 { return int64(l.size*100 + l.most) }},
	{"sub_group_reduce_add(x)", func(l lane) int64 { return l.fold(0, 64, 0, plus) }},
	{"sub_group_reduce_add((double)x)", func(l lane) int64 { return l.fold(0, 64, 0, plus) }},
	{"sub_group_reduce_add((char)(x * 6))", func(l lane) int64 { return int64(int8(6 * l.fold(0, 64, 0, plus))) }},
	{"sub_group_reduce_min((float)x)", func(l lane) int64 { return l.fold(0, 64, 99, lesser) }},
	{"sub_group_reduce_max((uint)x)", func(l lane) int64 {
		return l.fold(0, 64, 0, func(a, b int64) int64 { return max(a, int64(uint32(b))) })
	}},
	{"sub_group_scan_inclusive_add((long)x << 33)", func(l lane) int64 { return l.fold(0, l.own+1, 0, plus) << 33 }},
	{"sub_group_scan_exclusive_add((float)x)", func(l lane) int64 { return l.fold(0, l.own, 0, plus) }},
	{"sub_group_scan_exclusive_min((short)x)", func(l lane) int64 { return l.fold(0, l.own, math.MaxInt16, lesser) }},
	{"sub_group_scan_inclusive_max(x)", func(l lane) int64 { return l.fold(0, l.own+1, -99, larger) }},
	{"!!sub_group_all(x - 7)", func(l lane) int64 { return truthOf(!slices.Contains(l.x, 7)) }},
	{"!!sub_group_any(x == 7)", func(l lane) int64 { return truthOf(slices.Contains(l.x, 7)) }},
	{"sub_group_broadcast((float2)(0, x), 2).y", func(l lane) int64 { return l.from(2) }},
	{"intel_sub_group_shuffle((int4)(x), own * 3 % 8).w", func(l lane) int64 { return l.from(l.own * 3 % 8) }},
	{"intel_sub_group_shuffle((short2)(x), 3).y", func(l lane) int64 { return l.from(3) }},
	{"intel_sub_group_broadcast((char)x, 1)", func(l lane) int64 { return l.from(1) }},
	{"intel_sub_group_scan_inclusive_add((short)x)", func(l lane) int64 { return l.fold(0, l.own+1, 0, plus) }},
	{"sub_group_rotate(x, 3)", func(l lane) int64 { return l.from((l.own + 3) % l.most) }},
	{"sub_group_rotate((double)x, -1)", func(l lane) int64 { return l.from((l.own + l.most - 1) % l.most) }},
	{"sub_group_clustered_rotate((long)x, -1, 4)", func(l lane) int64 { return l.from(l.own&^3 + (l.own+3)%4) }},
	{"intel_sub_group_shuffle_xor((long)x, 5)", func(l lane) int64 { return l.from(l.own ^ 5) }},
	{"intel_sub_group_shuffle_down(x, x, 3)", func(l lane) int64 { return l.from((l.own + 3) % l.most) }},
	{"intel_sub_group_shuffle_down(1, 2, 3)", func(l lane) int64 { return l.ifFull(1 + truthOf(l.own+3 >= l.most)) }},
	{"intel_sub_group_shuffle_up(x, x, 2)", func(l lane) int64 { return l.from((l.own + l.most - 2) % l.most) }},
	{"intel_sub_group_shuffle_up(1, 2, 2)", func(l lane) int64 { return l.ifFull(1 + truthOf(l.own >= 2)) }},
}

func (l lane) ifFull(x int64) int64 {
	if l.size < l.most {
		return undefined
	}
	return x
}

// nonUniformCalls are made under a condition.
var nonUniformCalls = []subGroupCall{
	{"!!sub_group_elect()", func(l lane) int64 { return truthOf(l.own == l.here[0]) }},
	{"!!sub_group_non_uniform_all(x % 3)", func(lane) int64 { return 1 }},
	{"!!sub_group_non_uniform_any(x & 1)", func(l lane) int64 { return truthOf(l.odd() != 0) }},
	{"!!sub_group_non_uniform_all_equal((float)(x % 3 == 0))", func(lane) int64 { return 1 }},
	{"!!sub_group_non_uniform_all_equal(own)", func(l lane) int64 { return truthOf(len(l.here) == 1) }},
	{"sub_group_broadcast_first(x)", func(l lane) int64 { return l.x[l.here[0]] }},
	{"sub_group_non_uniform_broadcast(x, 1)", func(l lane) int64 { return l.from(1) }},
	{"sub_group_non_uniform_broadcast((int2)(x), get_sub_group_size() - 1).y", func(l lane) int64 { return l.from(l.size - 1) }},
	{"BITS(sub_group_ballot(x & 1))", func(l lane) int64 { return int64(l.odd()) }},
	{"!!sub_group_inverse_ballot((uint4)(0x55555555))", func(l lane) int64 { return truthOf(l.own%2 == 0) }},
	{"!!sub_group_ballot_bit_extract(sub_group_ballot(x & 1), 2)", func(l lane) int64 { return int64(l.odd() >> 2 & 1) }},
	{"sub_group_ballot_bit_count(sub_group_ballot(1))", func(l lane) int64 { return int64(len(l.here)) }},
	{"sub_group_ballot_inclusive_scan(sub_group_ballot(x & 1))", func(l lane) int64 { return int64(bits.OnesCount64(l.odd() << (63 - l.own))) }},
	{"sub_group_ballot_exclusive_scan(sub_group_ballot(1))", func(l lane) int64 { return int64(slices.Index(l.here, l.own)) }},
	{"sub_group_ballot_find_lsb(sub_group_ballot(1))", func(l lane) int64 { return int64(l.here[0]) }},
	{"sub_group_ballot_find_msb(sub_group_ballot(1))", func(l lane) int64 { return int64(slices.Max(l.here)) }},
	{"BITS(get_sub_group_eq_mask())", func(l lane) int64 { return 1 << l.own }},
	{"BITS(get_sub_group_lt_mask())", func(l lane) int64 { return 1<<l.own - 1 }},
	{"BITS(get_sub_group_le_mask())", func(l lane) int64 { return 2<<l.own - 1 }},
	{"BITS(get_sub_group_ge_mask())", func(l lane) int64 { return l.ifFull(1<<l.most - 1<<l.own) }},
	{"BITS(get_sub_group_gt_mask())", func(l lane) int64 { return l.ifFull(1<<l.most - 2<<l.own) }},
	{"sub_group_shuffle((uchar)(x + 20), (x + 20) % 8) - 20", func(l lane) int64 { return l.from(int(l.x[l.own]+20) % 8) }},
	{"sub_group_shuffle((double)x, (own + x + 20) % get_sub_group_size())", func(l lane) int64 { return l.from((l.own + int(l.x[l.own]) + 20) % l.size) }},
	{"sub_group_shuffle_xor((float)x, get_max_sub_group_size() - 1)", func(l lane) int64 { return l.from(l.own ^ (l.most - 1)) }},
	{"sub_group_shuffle_up(x, 3)", func(l lane) int64 { return l.from(l.own - 3) }},
	{"sub_group_shuffle_down((long)x, 1)", func(l lane) int64 { return l.from(l.own + 1) }},
	{"sub_group_non_uniform_reduce_add((float)x)", func(l lane) int64 { return l.fold(0, 64, 0, plus) }},
	{"sub_group_non_uniform_reduce_mul((long)x | 1)", func(l lane) int64 { return l.fold(0, 64, 1, func(a, b int64) int64 { return a * (b | 1) }) }},
	{"sub_group_non_uniform_scan_inclusive_min(x)", func(l lane) int64 { return l.fold(0, l.own+1, 99, lesser) }},
	{"sub_group_non_uniform_scan_exclusive_max((uchar)(x + 20))", func(l lane) int64 { return 20 + l.fold(0, l.own, -20, larger) }},
	{"sub_group_non_uniform_scan_exclusive_and(x)", func(l lane) int64 { return l.fold(0, l.own, -1, func(a, b int64) int64 { return a & b }) }},
	{"sub_group_non_uniform_scan_inclusive_or(x)", func(l lane) int64 { return l.fold(0, l.own+1, 0, func(a, b int64) int64 { return a | b }) }},
	{"sub_group_non_uniform_reduce_xor(x)", func(l lane) int64 { return l.fold(0, 64, 0, func(a, b int64) int64 { return a ^ b }) }},
	{"!!sub_group_non_uniform_reduce_logical_xor(x & 1)", func(l lane) int64 { return int64(bits.OnesCount64(l.odd()) & 1) }},
	{"!!sub_group_non_uniform_scan_exclusive_logical_and(x & 1)", func(l lane) int64 { return l.fold(0, l.own, 1, func(a, b int64) int64 { return a & b }) }},
	{"!!sub_group_clustered_reduce_logical_or(x & 1, 2)", func(l lane) int64 { return truthOf(l.odd()>>(l.own&^1)&3 != 0) }},
	{"sub_group_clustered_reduce_add(x, 4)", func(l lane) int64 { return l.fold(l.own&^3, l.own&^3+4, 0, plus) }},
	{"sub_group_clustered_reduce_max((double)x, 8)", func(l lane) int64 { return l.fold(l.own&^7, l.own&^7+8, -99, larger) }},
}

// callsSource returns a kernel that makes all those calls, in sub-groups of a size.
func callsSource(size int) string {
	var text strings.Builder
	fmt.Fprintf(&text, `#define BITS(ballot) as_long((ballot).xy)
		__attribute__((intel_reqd_sub_group_size(%d))) kernel void k(global const int *in, global long *out) {
		int x = in[get_global_id(0)], own = get_sub_group_local_id();
		out += get_global_id(0) * %d;`, size, len(uniformCalls)+len(nonUniformCalls))
	for i, c := range slices.Concat(uniformCalls, nonUniformCalls) {
		if i == len(uniformCalls) {
			text.WriteString("if (x % 3 == 0) return;\n")
		}
		fmt.Fprintf(&text, "out[%d] = %s;\n", i, c.text)
	}
	return text.String() + "}"
}

// checkCalls runs callsSource in two groups, each with a short last sub-group.
func (r *rig) checkCalls(source cleat.Source, size int) {
	calls, local := slices.Concat(uniformCalls, nonUniformCalls), 2*size+5
	in, out := make([]int32, 2*local), make([]int64, 2*local*len(calls))
	for i := range in {
		in[i] = int32(i*i*7+i*3)%41 - 20
	}
	p, err := r.dev.Compile(r.ctx, source, cleat.Standard("3.0"))
	if err != nil {
		r.Fatalf("%+v", err)
	}
	r.run(Must(p.Kernel("k")), cleat.Grid(len(in)).Local(local), in, out)
	for c, call := range calls {
		for id := range in {
			l := lane{own: id % local % size, most: size}
			l.size = min(size, local-(id%local-l.own))
			for i, x := range in[id-l.own:][:l.size] {
				l.x = append(l.x, int64(x))
				if c < len(uniformCalls) || x%3 != 0 {
					l.here = append(l.here, i)
				}
			}
			if !slices.Contains(l.here, l.own) {
				continue
			}
			if got, want := out[id*len(calls)+c], call.want(l); got != want && want != undefined {
				r.Errorf("in sub-groups of %d, item %d got %d from %s, want %d", size, id, got, call.text, want)
				break
			}
		}
	}
}

// onEveryEngine runs a test on the built-in device in each of its ways.
func onEveryEngine(t *testing.T, test func(r *rig)) {
	t.Run("checking", func(t *testing.T) { test(builtinRig(t, cleat.Checking())) })
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", level)
			r := builtinRig(t)
			if level != "off" && r.info.Engine != level {
				t.Skipf("the engine here is %s", r.info.Engine)
			}
			test(r)
		})
	}
}

func TestSubGroupFunctionsOnEveryEngine(t *testing.T) {
	onEveryEngine(t, func(r *rig) {
		for _, size := range []int{8, 16, 32, 64} {
			r.checkCalls(cleat.Text(callsSource(size)), size)
		}
	})
}

func TestSubGroupFunctionsOnEveryDevice(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if !r.hasAllSubGroups() {
			r.Skip("it lacks some of the extensions")
		}
		size := 16
		if r.hasOnlyWarps() {
			size = front.WarpSize
		}
		module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(callsSource(size))}, &lang.Options{Standard: "CL3.0"}))
		r.checkCalls(cleat.Text(callsSource(size)), size)
		r.checkCalls(cleat.Bytes("k.spv", module), size)
	})
}

func TestSubGroupsFollowTheLinearID(t *testing.T) {
	onEveryEngine(t, func(r *rig) {
		// The groups are 5 x 3 x 3, and at the grid's far side 2 x 3 x 3.
		k := r.kernel(`kernel void k(global int *wrong) {
			int id = get_local_linear_id(), items = get_local_size(0) * 9, first = id & ~31, size = min(items - first, 32);
			int right = get_sub_group_id() == id / 32 && get_sub_group_local_id() == id % 32 && get_sub_group_size() == size;
			right &= get_num_sub_groups() == (items + 31) / 32 && get_enqueued_num_sub_groups() == 2;
			right &= sub_group_reduce_add(id) == size * first + size * (size - 1) / 2;
			wrong[get_global_linear_id()] = !right;
		}`, cleat.Standard("2.0"), cleat.NonUniformGroups())
		wrong := slices.Repeat([]int32{1}, 7*6*3)
		r.run(k, cleat.Grid(7, 6, 3).Local(5, 3, 3), wrong)
		Equal(r, wrong, make([]int32, len(wrong))...)
	})
}

// Each body sets n, for the item i of eight.
func TestItemsMeetByIteration(t *testing.T) {
	cases := map[string][]int32{
		// The usual way to serve each key once.
		"for (;;) if (sub_group_broadcast_first(i % 3) == i % 3) { n = HERE; break; }":       {0x49, 0x92, 0x24, 0x49, 0x92, 0x24, 0x49, 0x92},
		"for (int j = 0; j < 9; j++) if (i / 4 == j) { n = HERE; if (8 / one == 8) break; }": {0xf, 0xf, 0xf, 0xf, 0xf0, 0xf0, 0xf0, 0xf0},
		"for (int j = 0; j < i; j++) n += out[8 + j]; n += HERE;":                            slices.Repeat([]int32{0xff}, 8),
		"for (int j = 0; j <= i; j++) n += out[8 + j] + popcount(HERE);":                     {8, 15, 21, 26, 30, 33, 35, 36},
		"n = sub_group_clustered_reduce_add(i, 4 * one);":                                    {6, 6, 6, 6, 22, 22, 22, 22},
		// A barrier that only some iterations reach leaves the others as they were.
		`for (int j = 0; j < out[8] + 3; j++) {
			if (j == 0 || i < 4) { if (j == out[8]) barrier(CLK_LOCAL_MEM_FENCE); n++; }
			n += 100 * popcount(HERE);
		}`: {2403, 2403, 2403, 2403, 2401, 2401, 2401, 2401},
	}
	onEveryEngine(t, func(r *rig) {
		for body, want := range cases {
			k := r.kernel(`#define HERE sub_group_ballot(1).x
				__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out, int one) {
				int i = get_global_id(0), n = 0;` + body + "out[i] = n; }")
			out := make([]int32, 16)
			r.run(k, cleat.Grid(8).Local(8), out, int32(1))
			if !slices.Equal(out[:8], want) {
				r.Errorf("%s\ngave %d, want %d", body, out[:8], want)
			}
		}
	})
}

func TestSubGroupsLookBackAtOtherGroups(t *testing.T) {
	onEveryEngine(t, func(r *rig) {
		k := r.kernel(`kernel void k(global int *totals, global int *out) {
			int part = get_global_id(0) / 32, before = 0;
			if (part > 0 && get_sub_group_local_id() == 5) while ((before = atomic_add(totals + part - 1, 0)) == 0) {}
			int sum = sub_group_broadcast(before, 5) + sub_group_scan_inclusive_add(1);
			if (get_sub_group_local_id() == 31) atomic_xchg(totals + part, sum);
			out[get_global_id(0)] = sum - 1;
		}`)
		out := make([]int32, 4096)
		r.run(k, cleat.Grid(len(out)).Local(64), make([]int32, len(out)/32), out)
		Equal(r, out, iota32(len(out))...)
	})
}

func TestCheckingModeKnowsSubGroups(t *testing.T) {
	const clean = cleat.FaultKind(255)
	const allRead = "t[i] = i; MEET; int x = t[i & 8];"
	r := builtinRig(t, cleat.Checking())
	for body, want := range map[string]cleat.FaultKind{
		"t[i] = i; MEET; *out = t[i ^ 1] * 0;":                         clean,
		"t[i] = i; MEET; int x = t[i ^ 7]; MEET; t[i] = x;":            clean,
		"t[i] = i; MEET; barrier(CLK_LOCAL_MEM_FENCE); t[i ^ 8] += 1;": clean,
		"if (i < 8) MEET;": clean,
		"if (i & 1) *out = sub_group_non_uniform_reduce_add(0);":               clean,
		"t[i] = i; barrier(CLK_LOCAL_MEM_FENCE); MEET; t[i & 7] = i;":          cleat.DataRace,
		"t[i] = i; MEET; if (i >= 8) *out = t[i - 8] * 0;":                     cleat.DataRace,
		"t[i] = i; int j = sub_group_shuffle_xor(i, 1); t[j] = i + 100;":       cleat.DataRace,
		allRead + "x = sub_group_shuffle(x, 1); if (i % 8 == 0) t[i] = x + 1;": cleat.DataRace,
		allRead + "MEET; if (i % 8 == 0) t[i] = x + 1;":                        clean,
		"if (i != 11) MEET;": cleat.DivergentBarrier,
		"if (i == 3) return; *out = sub_group_reduce_add(0);": cleat.DivergentBarrier,
	} {
		k := r.kernel(`#define MEET sub_group_barrier(CLK_LOCAL_MEM_FENCE)
			__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) {
			local int t[16]; int i = get_local_id(0);` + body + "}")
		err := k.Run(r.ctx, cleat.Grid(16).Local(16), []int32{0})
		fault, isFault := errors.AsType[*cleat.Fault](err)
		if isFault && fault.Kind != want || !isFault && (err != nil || want != clean) {
			t.Errorf("%s gave %v, want %v", body, err, want)
		}
	}
}

func TestSubGroupBlocks(t *testing.T) {
	const source = `__attribute__((intel_reqd_sub_group_size(8)))
	kernel void k(global const uint *in, global uint *out, read_only image2d_t from, write_only image2d_t to, int x, int y) {
		intel_sub_group_block_write2(out, intel_sub_group_block_read4(in + 1).wy);
		intel_sub_group_block_write2(out + 16, intel_sub_group_block_read2(from, (int2)(x, y)));
		intel_sub_group_block_write(to, (int2)(x, y), intel_sub_group_block_read(in));
	}`
	module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(source)}, &lang.Options{}))
	onEveryDevice(t, func(r *rig) {
		if !r.info.Has("cl_intel_subgroups") {
			r.Skip("it lacks the extension")
		}
		for _, source := range []cleat.Source{cleat.Text(source), cleat.Bytes("k.spv", module)} {
			in, out := make([]uint32, 40), make([]uint32, 32)
			for i := range in {
				in[i] = uint32(i)
			}
			spec := cleat.ImageSpec{Width: 8, Height: 2, Order: cleat.R}
			from, to := Must(cleat.UploadImage(r.dev, spec, in[:16])), Must(cleat.UploadImage(r.dev, spec, make([]uint32, 16)))
			k := Must(Must(r.dev.Compile(r.ctx, source)).Kernel("k"))
			r.run(k, cleat.Grid(8).Local(8), in, out, from, to, int32(0), int32(0))
			Equal(r, out[:16], 25, 26, 27, 28, 29, 30, 31, 32, 9, 10, 11, 12, 13, 14, 15, 16)
			Equal(r, out[16:], in[:16]...)
			Equal(r, read[uint32](r, to)[:8], in[:8]...)
			if r.info.Kind != cleat.Builtin {
				continue // Intel's runtime for CPUs goes past the edges
			}
			r.run(k, cleat.Grid(8).Local(8), in, out, from, to, int32(8), int32(1))
			Equal(r, out[16:], slices.Repeat([]uint32{10, 11, 12, 13, 14, 15, 15, 15}, 2)...)
			Equal(r, read[uint32](r, to)[8:], 0, 0, 0, 1, 2, 3, 4, 5)

			// A row of bytes may end within a word.
			spec = cleat.ImageSpec{Width: 6, Height: 2, Order: cleat.R}
			bytes, copied := Must(cleat.UploadImage(r.dev, spec, []byte("abcdefghijkl"))), Must(cleat.UploadImage(r.dev, spec, []byte("............")))
			r.run(k, cleat.Grid(8).Local(8), slices.Repeat([]uint32{'w' | 'x'<<8 | 'y'<<16 | 'z'<<24}, 40), out, bytes, copied, int32(0), int32(0))
			Equal(r, out[24:26], 'g'|'h'<<8|'i'<<16|'j'<<24, 'k'|'l'<<8)
			Equal(r, read[byte](r, copied), []byte("wxyzwx......")...)
		}
	})
}

func TestRequiredSubGroupsAreGivenOrRefused(t *testing.T) {
	const needs = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) "
	onEveryDevice(t, func(r *rig) {
		out := []int32{0}
		r.run(r.kernel(needs+"{ *out = 1; }"), cleat.Grid(1), out) // it cannot tell

		p, err := r.dev.Compile(r.ctx, cleat.Text(needs+"{ int n = sub_group_reduce_add(1); if (!get_global_id(0)) *out = n; }"))
		var k *cleat.Kernel
		if err == nil {
			k, err = p.Kernel("k")
		}
		if err != nil && !r.info.Has("cl_intel_required_subgroup_size") {
			Is(r, err, errors.ErrUnsupported)
			Refused(r, err, "sub-groups", "the device lacks")
			return
		}
		Check(r, err)
		r.run(k, cleat.Grid(32).Local(32), out)
		Equal(r, out, 8)
	})
}
