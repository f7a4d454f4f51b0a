package main

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

const gridSource = `
#define K(name, ...) kernel void name(global const int *x, global int *out, ##__VA_ARGS__)
#define I get_global_id(0)
#define J get_global_id(1)
K(copy)            { out[I] = x[I]; }
K(histogram)       { atomic_inc(out + x[I]); }
K(total)           { atomic_add(out, x[I]); }
K(total2d, int w)  { atomic_add(out, x[J * w + I]); }
K(pairs)           { out[I] = x[2 * I] + x[2 * I + 1]; }
K(pair_total)      { atomic_add(out, x[2 * I] + x[2 * I + 1]); }
K(evens)           { if (I % 2 == 0) out[I / 2] = x[I]; }
K(sweep, int n)    { for (int i = I; i < n; i += get_global_size(0)) atomic_inc(out + x[i]); }
K(alone, int n)    { for (int i = 0; i < n; i++) out[0] += x[i]; }
K(queue, global int *next) { out[I] = x[atomic_inc(next)]; }
K(dice, int n)     { if (I < n) atomic_add(out, x[0]); }
K(row_sums, int w) { int s = 0; for (int i = 0; i < w; i++) s += x[I * w + i]; out[I] = s; }
K(weights, int n)  { int s = 0; for (int i = 0; i < n; i++) s += x[i]; out[I] = s * I; }
K(look_up, global const int *table) { out[I] = table[x[I]]; }
K(cleared)         { if (I < 2) out[I] = 0; barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(out + x[I]); }
K(two, global int *more) { out[I] = x[I]; more[I] = 1; }
K(transpose, int w, int h) { if (I < w && J < h) out[I * h + J] = x[J * w + I]; }
K(by_rows, int w, int h)   { if (I < h && J < w) out[I * w + J] = x[0]; }
K(halve, int w)    { out[J * w + I] = x[2 * J * 2 * w + 2 * I] + x[(2 * J + 1) * 2 * w + 2 * I + 1]; }
K(groups)          { int s = work_group_reduce_add(x[I]); if (get_local_id(0) == 0) out[get_group_id(0)] = s; }
K(one_group)       { int s = work_group_reduce_add(x[I]); if (get_local_id(0) == 0) out[0] = s; }
K(by_hand)         { atomic_add(out, x[get_group_id(0) * get_local_size(0) + get_local_id(0)]); }
K(via_local)       { local int at[8]; at[get_local_id(0)] = I; barrier(CLK_LOCAL_MEM_FENCE); out[I / 2] = x[at[0]]; }
K(linear)          { atomic_add(out, x[get_global_linear_id()]); }
K(either, int w)   { if (get_work_dim() == 1 || I < w) atomic_add(out, x[J * w + I]); }
K(guarded, int w)  { if (I < w) atomic_add(out, x[J * w + I]); }
K(by_group)        { atomic_add(out, x[get_group_id(1) * get_num_groups(0) + get_group_id(0)]); }
K(columns)         { atomic_add(out, x[get_group_id(0) * 2 + get_local_id(1)]); }
K(thin, int w)     { out[J * w + I] = x[2 * J * 2 * w + 2 * I]; }
K(count)           { atomic_inc(out); }
K(channels, int w) { if (I < w) out[(J * w + I) * 3 + get_global_id(2)] = x[(J * w + I) * 3 + get_global_id(2)]; }
K(bins_in_turn)    { for (int k = get_local_id(0); k < get_local_id(0) + 2; k++) atomic_add(out + k % 2, x[I] == k % 2); }
kernel void brightest(read_only image2d_t x, global int *out) { atomic_max(out, (int)read_imagef(x, (int2)(I, J)).x); }`

func TestInferredGrid(t *testing.T) {
	inputs(t)
	write(t, "g.cl", []byte(gridSource))
	cleatRun(t, words("build -q g.cl -o g.spv")...).ok(t)
	const bits, six, asks = " x=0,1,0,1,1,1,1,1 ", " x=1,2,3,4,5,6", "--grid"
	for _, c := range [][2]string{
		{"histogram" + bits + "out=-:2", "2 6"},
		{"histogram x=3,3 out=-:4", "0 0 0 2"},
		{"total" + bits + "out=-:1", "6"},
		{"total2d" + six + ":3x2 w=3 out=-:1", "21"},
		{"brightest x=fortran.npy out=-:1", "6"},
		{"one_group" + bits + "out=-:1 --local 8", "6"},
		{"sweep" + bits + "n=8 out=-:2", "2 6"},
		{"alone" + bits + "n=8 out=-:1", "6"},
		{"copy" + six + ":3x2 out=-", "1 2 3 4 5 6"},
		{"pairs" + bits + "out=-:4", "1 1 2 2"},
		{"row_sums" + six + " w=3 out=-:2", "6 15"},
		{"weights" + six + " n=6 out=-:2", "0 21"},
		{"look_up x=2,0 table=5,6,7,8 out=-", "7 5"},
		{"transpose" + six + ":3x2 w=3 h=2 out=-", "1 4 2 5 3 6"},
		{"by_rows x=7, w=2 h=2 out=-:2x2", "7 7 7 7"},
		{"halve x=1,2,3,4,5,6,7,8:4x2 w=2 out=-:2x1", "7 11"},

		{"copy" + bits + "out=-:2", asks},
		{"pairs" + bits + "out=-:3", asks},
		{"pair_total" + bits + "out=-:1", asks},
		{"evens" + bits + "out=-:4", asks},
		{"cleared" + bits + "out=-:2", asks},
		{"alone" + bits + "n=8 out=-:2", asks},
		{"queue" + bits + "next=0, out=-:2", asks},
		{"dice x=1, n=100 out=-:1", asks},
		{"two x=1,2 out=- more=-:3", asks},
		{"transpose" + six + ":3x2 w=3 h=2 out=-:2x3", asks},
		{"by_rows x=7, w=3 h=2 out=-:3x2", asks},
		{"groups" + bits + "out=-:2 --local 2", asks},
		{"one_group" + bits + "out=-:1", asks},
		{"by_hand" + bits + "out=-:1", asks},
		{"via_local" + bits + "out=-:4", asks},
	} {
		for _, file := range []string{"g.cl", "g.spv"} {
			t.Run(file+" "+c[0], func(t *testing.T) {
				r := cleatRun(t, words("run -d builtin "+file+" "+c[0])...)
				if c[1] == asks {
					r.fails(t, 2, asks)
				} else if got := strings.Join(strings.Fields(r.ok(t)), " "); got != c[1] {
					t.Errorf("got %s, want %s", got, c[1])
				}
			})
		}
	}
	cleatRun(t, words("tune -d builtin g.cl groups"+bits+"out=-:2")...).fails(t, 2, asks)
}

func TestGridSuitsTheKernel(t *testing.T) {
	inputs(t)
	write(t, "g.cl", []byte(gridSource))
	cleatRun(t, words("build -q g.cl -o g.spv")...).ok(t)
	const bits, six = " x=0,1,0,1,1,1:3x2 ", " x=1,2,3,4,5,6:3x2 "
	// A run that is refused gives the result once it follows the advice.
	for _, c := range []struct{ line, advice, want string }{
		{"histogram" + bits + "out=-:2 -g 3x2", "--grid 6", "2 4"},
		{"histogram" + bits + "out=-:2 -g x.width,x.height", "--grid 6", "2 4"},
		{"histogram" + bits + "out=-:2 -g +3x2", "", "4 2"},
		{"histogram" + bits + "out=-:2 -g x.len,1", "", "2 4"},
		{"bins_in_turn" + bits + "out=-:2", "--grid 6", "2 4"},
		{"by_hand" + six + "out=-:1 -g 3x2", "--grid 6", "21"},
		{"one_group" + six + "out=-:1 -g 6x2 -l 6x1", "--grid 6", ""},
		{"pair_total" + six + "out=-:1", "--grid 3", "21"},
		{"copy x=1,2,3,4,5,6:rgb out=-", "--grid 6", "1 2 3 4 5 6"},
		{"guarded" + six + "w=3 out=-:1 -g x.len", "--grid 3x2", "21"},
		{"guarded" + six + "w=3 out=-:1 -g +x.len", "", "6"},
		{"guarded x=1,2,3 w=3 out=-:1 -g 3", "", "6"},
		{"brightest x=fortran.npy out=-:1 -g 3", "--grid 3x2", "6"},
		{"transpose" + six + "w=3 h=2 out=-:2x3", "--grid 3x2", "1 4 2 5 3 6"},
		{"thin x=1,2,3,4,5,6,7,8,9,9,9,9:4x3 w=2 out=-:2x1", "--grid 2x1", "1 3"},
		{"by_rows x=7, w=3 h=1 out=-:3x1", "--grid 1x3", "7 7 7"},
		{"channels x=1,2,3,4,5,6:2x1:rgb w=2 out=-", "--grid 2x1x3", "1 2 3 4 5 6"},
		{"copy" + six + "out=- -g out.len", "", "1 2 3 4 5 6"},
		{"total2d" + six + "w=3 out=-:1 -g 6", "", "21"},
		{"linear" + six + "out=-:1 -g 6", "", "21"},
		{"linear" + six + "out=-:1 -g 1x3x2", "", "21"},
		{"either" + six + "w=3 out=-:1 -g 6", "", "21"},
		{"by_group" + six + "out=-:1 -g 6 -l 1", "", "21"},
		{"columns" + six + "out=-:1 -g 3x2 -l 1x2", "", "21"},
		{"count" + six + "out=-:1 -g 3x2", "", "6"},
	} {
		for _, file := range []string{"g.cl", "g.spv"} {
			t.Run(file+" "+c.line, func(t *testing.T) {
				line := "run -d builtin " + file + " " + c.line
				if c.advice != "" {
					cleatRun(t, words(line)...).fails(t, 2, "use "+c.advice)
				}
				if c.want == "" {
					return
				}
				if got := strings.Join(strings.Fields(cleatRun(t, words(line+" "+c.advice)...).ok(t)), " "); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		}
	}
	run := func(line string) result { return cleatRun(t, words(line+" -d builtin")...) }
	run("run g.cl copy"+six+"out=-:2").fails(t, 2, "out is too small", "no more than 2")
	run("run g.cl copy"+six+"out=- -g y.len").fails(t, 2, "y is not a pointer")
	run("run g.cl histogram"+bits+"out=-").fails(t, 2, "needs a size", "-:256")
	run("run g.cl bins_in_turn"+bits+"out=- -g 6").fails(t, 2, "needs a size")
	run("tune g.cl histogram"+bits+"out=-:2 -g 3x2").fails(t, 2, "use --grid 6")
	run("tune g.cl histogram" + bits + "out=-:2 -g x.len").ok(t)
}

func TestInferredGridStaysInBounds(t *testing.T) {
	inputs(t)
	onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
		run := func(args string) result { return cleatRun(t, words("run k.cl -d "+device+" "+args)...) }
		if info.Kind == cleat.Builtin {
			run("copy in=1,2 out=-:3").fails(t, 1, "out of bounds")
		} else {
			run("copy in=1,2 out=-:3").fails(t, 2, "past the end of in", "--grid")
		}
		if got := run("saxpy a=2 x=1,2 n=2 y=-:3").ok(t); got != "2 4 0\n" {
			t.Errorf("behind a guard, got %q", got)
		}
	})
}
