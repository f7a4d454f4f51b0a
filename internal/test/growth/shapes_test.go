package growth

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/golang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// A shape is the body of a kernel. Each part of it between « and » is repeated, with
// # for the number of the repetition. What comes before a § stands before the kernel.
type shape struct{ name, body string }

// The kernels run in groups of 64. Their buffers have an element for each item and
// for each repetition, and n is 5.
const (
	groupSize = 64

	headInC = `#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void k(global uint *out, global const uint *in, int n) {
	uint id = get_global_id(0), s = in[id], u = id;
`
	tile = `local uint t[64]; int l = get_local_id(0); t[l] = l; SYNC;`
	// stage passes a value to another item.
	stage   = `s += t[(l + #) & 63]; SYNC; t[l] = s * (# + 3); SYNC;`
	tailInC = "\nout[id] = s ^ u;\n}\n"

	headInGo = `package user

import "github.com/cleat-go/cleat/kern"

//cleat:kernel
func K(it kern.Item, out, in []uint32, n int32) {
	id := it.Global(0)
	s, u := in[id], uint32(id)
`
	tailInGo = "\nout[id] = s ^ u\n}\n"
)

var shapes = []shape{
	{"arithmetic", `«s = s * 33 + (u ^ #); u += s >> 3;»`},
	{"floats", `float x = s; «x = x * 0.5f + sqrt(x + #) / (u + # + 1);» s = x;`},
	{"loads", `«s = s * 3 + in[id + #];»`},
	{"loads and stores", `«out[id] = out[id] * 3 + in[id + #];» s = out[id];`},
	{"uniform loads", `«s = s * 3 + in[#];»`},
	{"gathers", `«s += in[(s ^ #) & 63];»`},
	{"small ifs", `«if (s & (1 << # % 9)) s += #; else u ^= s;»`},
	{"ifs with stores", `«if ((s + #) & 4) { out[id] = s; s += in[id + #]; }»`},
	{"uniform ifs", `«if (n > # % 7) s = s * 3 + in[id + #];»`},
	{"returns", `«if (s == # + 100) { out[id] = u; return; } s += in[id + #];»`},
	{"else ifs", `«if (s == #) u += in[id + #]; else» u++;`},
	{"conditions", `if («in[id + #] != s + 1 &&» n) u++;`},
	{"loops", `«for (int i = 0; i < n + # % 3; i++) s = s * 3 + in[i + #];»`},
	{"divergent loops", `«for (int i = s & 3; i < 4; i++) s = s * 3 + #;»`},
	{"row loops", `«for (int i = 0; i < n; i++) s += in[id + i + #];»`},
	{"fixed loops", `«for (int i = 0; i < 4; i++) s = s * 3 + in[i + #];»`},
	{"breaks", `for (int i = 0; i < n; i++) { «s += in[id + #]; if (s % 997 == #) break;» }`},
	{"gotos", `«if (s & 8) goto b#; a#: s = s * 5 + 1; b#: s += #; if (++u & 3) goto a#;»`},
	{"gotos ahead", `«s = s * 3 + in[id + #]; if (s % 997 == #) goto a#;» «a#: u = u * 5 + s;»`},
	{"coroutine", `int i = 0; switch (s) while (i++ < 2) { «case #: s = s * 3 + in[id + #]; while (++u & 1) { case -1 - #: s ^= u; }» }`},
	{"cases that fall through", `switch (s) { «case #: u = u * 3 + in[id + #];» }`},
	{"switch", `switch (s) { «case #: u = u * (# + 3) + in[id + #]; break;» }`},
	{"switch in a loop", `for (int i = 0; i < n; i++) switch (in[i]) { «case #: s = s * (# + 3) + in[id + #]; break;» }`},
	{"switch on own variables", `«uint v# = #;» switch (s) { «case #: v# = in[id + #]; break;» } «u = u * 3 + v#;»`},
	{"live values", `«uint v# = in[id + #];» out[id] = s; «s = s * 3 + v#;»`},
	{"live variables", `«uint v# = #; if (s & (# + 1)) v# = in[id + #];» «s = s * 3 + v#;»`},
	{"variables in a loop", `«uint v# = s + #;» for (int i = 0; i < n; i++) { «v# = v# * 3 + s; s ^= v#;» }`},
	{"delay line", `«uint v# = #;» for (int i = 0; i < n; i++) { u += «v#; v# =» s++; }`},
	{"private arrays", `«uint p#[4] = {s, u, #, 1}; p#[s & 3] += u; s += p#[u & 3];»`},
	{"promoted arrays", `«uint p#[2] = {s, #}; p#[1] += u; s = s * p#[0] + p#[1];»`},
	{"atomics", `«u += atomic_add(out + id, s + #);»`},
	{"retries", `«for (uint seen; seen = atomic_add(out + id, 0), atomic_cmpxchg(out + id, seen, seen + #) != seen;) {}» s = out[id];`},
	{"locks", `«while (atomic_cmpxchg(out + id, 0, 1)) {} s = s * 3 + in[id + #]; atomic_xchg(out + id, 0);»`},
	{"flags", `«atomic_inc(out + id); while (atomic_or(out + (id ^ 1), 0) <= #) {} s = s * 3 + in[id + #];» barrier(CLK_GLOBAL_MEM_FENCE);`},
	{"barriers", tile + `«` + stage + `»`},
	{"guarded barriers", tile + `«if (n > # % 7) { ` + stage + ` }»`},
	{"barriers guarded by data", tile + `«if (in[get_group_id(0) + l / 64 + #] & 1) { ` + stage + ` }»`},
	{"barriers in loops", tile + `«for (int i = # % 7; i < n; i++) { ` + stage + ` }»`},
	{"guarded barriers in a loop", tile + `for (int i = 0; i < n; i++) { «if (i != # % 7) { ` + stage + ` }» }`},
	{"values across barriers", tile + `«uint v# = s; ` + stage + `» «u = u * 3 + v#;»`},
	{"shared values across barriers", tile + `«uint v# = t[# % 64]; ` + stage + `» «u = u * 3 + v#;»`},
	{"values across guarded barriers", tile + `«uint v# = #; if (n > # % 7) { v# = s; ` + stage + ` }» «u = u * 3 + v#;»`},
	{"calls", `«uint f#(uint x, global const uint *p) { return x * 3 + p[#]; }» § «s = f#(s, in + id);»`},
	{"calls that stay", `«__attribute__((noinline)) uint f#(uint x, global const uint *p) { return x * 3 + p[#]; }» § «s = f#(s, in + id);»`},
	{"calls of one function", `__attribute__((noinline)) uint f(uint x, uint y) { return x * 3 + y; } § «s = f(s, in[id + #]);»`},
	{"kernels", `«kernel void k#(global uint *p) { p[get_global_id(0)] *= #; }» § s *= 3;`},
	{"Go statements", `«s = s*3 + in[id+#]; out[id] += s»`},
	{"Go variables", `«v# := in[id+#]; if v# > s { v# /= s | 1 }» «s = s*3 + v#»`},
	{"Go loops", `«for i := range n { if s&7 == 1 { continue }; if s&15 == 2 { break }; s += in[int(i)+#] }»`},
	{"Go barriers", `t, l := kern.Shared[[64]uint32](it), it.Local(0)
		«if n > # % 7 { s += t[(l+#)&63]; it.Barrier(); t[l] = s * (# + 3); it.Barrier() }»`},
}

func (s shape) inGo() bool { return strings.HasPrefix(s.name, "Go ") }

// repeated returns the body with n repetitions.
func (s shape) repeated(n int) string {
	var text strings.Builder
	for piece := range strings.SplitSeq(s.body, "»") {
		before, part, _ := strings.Cut(piece, "«")
		text.WriteString(before)
		for i := 0; i < n && part != ""; i++ {
			fmt.Fprintln(&text, strings.ReplaceAll(part, "#", strconv.Itoa(i)))
		}
	}
	return text.String()
}

// source returns the OpenCL C of a kernel with n repetitions.
func (s shape) source(t testing.TB, n int) string {
	if !s.inGo() {
		if outside, body, found := strings.Cut(s.repeated(n), "§"); found {
			return outside + "\n" + headInC + body + tailInC
		}
		return headInC + s.repeated(n) + tailInC
	}
	file := filepath.Join(testenv.Module(t), "k.go")
	testenv.WriteFile(t, file, headInGo+s.repeated(n)+tailInGo)
	return Must(golang.Translate(t.Context(), file)).Text
}
