package main

import (
	"os"
	"strings"
	"testing"
)

func TestTuneCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CLEAT_CACHE", "cache")
	// It sums ITEMS numbers a work-item. Small groups waste time, and ITEMS=4 is wrong.
	write(t, "sum.cl", []byte(`kernel void sum(global const int *in, global int *out, local int *part) {
		uint sum = ITEMS == 4, idle = in[0] - 1, me = get_local_id(0);
		for (int i = 0; i < ITEMS; i++) sum += in[get_global_id(0) * ITEMS + i];
		for (int i = 0; i < (ITEMS == 1 || get_local_size(0) == 2 ? 1000000 : 0); i++) idle = (idle ^ idle >> 7) * 1664525u;
		part[me] = sum + idle;
		barrier(CLK_LOCAL_MEM_FENCE);
		atomic_add(out, part[get_local_size(0) - 1 - me]);
	}`))
	const launch = "sum.cl -d builtin in=1,2,3,4,5,6,7,8 "
	tune := func(rest string) result { return cleatRun(t, strings.Fields("tune "+launch+rest)...) }
	const search = "-o out=result.npy:1 part=group --try ITEMS=1,2,4 --grid 8/ITEMS --local 2 --local 4"
	first := tune(search)
	if first.ok(t) != "-D ITEMS=2 --local 4 --grid 4\n" {
		t.Errorf("got %+v", first)
	}
	contains(t, first.stderr, "ms  -D ITEMS=1 --local 2", "ruled out  -D ITEMS=4 --local 2 --grid 2: out differs", "\nfastest on builtin")
	if _, err := os.Stat("result.npy"); err == nil {
		t.Error("the output was written")
	}
	contains(t, cleatRun(t, strings.Fields("run "+launch+"-o out=-:1 part=4 "+first.stdout)...).ok(t), "36")

	if second := tune(search); second.stdout != first.stdout || !strings.HasPrefix(second.stderr, "remembered") {
		t.Errorf("the second time got %+v", second)
	}
	contains(t, tune(search+" --force").stderr, "ruled out")
	contains(t, cleatRun(t, "cache").ok(t), "tuning", "sum: ITEMS=2 local=4")
	contains(t, tune("out=zeros:1 part=2*ITEMS --try ITEMS=1,2 --grid 8/ITEMS --local ITEMS*2").ok(t), "-D ITEMS=2 --local 4")

	for rest, want := range map[string]string{
		"--try ITEMS": "NAME=A,B", "--try ITEMS=1 --local TILE": `"TILE" is not`, "--try ITEMS=1 --grid 8/0": `"0" is not`,
		"--try ITEMS=1 --local ITEMS --local 2": "only --local", "--tolerance -1": "0 or more",
	} {
		tune("out=zeros:1 part=group "+rest).fails(t, 2, want)
	}
}

func TestTuneTriesUsualSizes(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(`kernel void k(global int *v) { v[get_global_id(1) * 24 + get_global_id(0)] = 1; }`))
	r := cleatRun(t, "tune", "k.cl", "-d", "builtin", "v=zeros:24x8", "--grid", "24x8")
	r.ok(t)
	contains(t, r.stderr, "ms  the device's choice\n", "--local 4x4\n", "--local 8x2\n", "--local 8x8\n")
	if n := strings.Count(r.stderr, " ms  "); n != 5 || strings.Contains(r.stderr, "ruled out") {
		t.Errorf("%d candidates ran:\n%s", n, r.stderr)
	}
}
