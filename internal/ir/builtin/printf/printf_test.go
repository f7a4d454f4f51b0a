package printf_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir/builtin/printf"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// calls holds arguments and their output. The first part is plain C.
var calls = [][2]string{
	{`"%d|%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d|%i", -1, 2, 3, -4, 5, 6, 7, -8, 0, INT_MIN`, "-1|    2|3    |-0004|+5| 6|007|    -008||-2147483648"},
	{`"%u|%x|%#X|%#o|%#x|%#06x|%hhd|%hu|%ld|%lx", -1, -1, 255, 8, 0, 10, 200, -1, LONG_MIN, -1L`, "4294967295|ffffffff|0XFF|010|0|0x000a|-56|65535|-9223372036854775808|ffffffffffffffff"},
	{`"%f|%.0f|%#.0f|%+09.2f|%e|%.2E|%f", 1.5f, 2.5, 3.0, -3.14159, 12345.678, 1e-300, -0.0`, "1.500000|2|3.|-00003.14|1.234568e+04|1.00E-300|-0.000000"},
	{`"%g|%g|%g|%g|%#g|%.0g|%G|%g|%.3g", 100000.0, 999999.5, 0.0001, 0.00001, 1.5, 25.0, 1e-10, 0.0, 1200.0`, "100000|1e+06|0.0001|1e-05|1.50000|2e+01|1E-10|0|1.2e+03"},
	{`"%a|%.2A|%a|%010a|%#a", 3.0, 0.1, 0.0, 1.0, 1024.0`, "0x1.8p+1|0X1.9AP-4|0x0p+0|0x00001p+0|0x1.p+10"},
	{`"%f|%F|%06e|%+g", INFINITY, -INFINITY, NAN, INFINITY`, "inf|-INF|   nan|+inf"},
	{`"%c|%3c|%s|%-6s|%.2s|100%%|é", 'a', 'b', "text", "left", "cut"`, "a|  b|text|left  |cu|100%|é"},

	{`"%v4hld|%#v2hhx|%5.1v3hlf|%v2lu", (int4)(1, -2, 3, 4), (char2)(-1, 16), (float3)(1, 2, 3), (ulong2)(-1)`, "1,-2,3,4|0xff,0x10|  1.0,  2.0,  3.0|18446744073709551615,18446744073709551615"},
	{`get_global_id(0) ? "no %s" : "yes %s", "string" + 3`, "yes ing"},
	{`"%d %y %d %s %", true`, "1 %y %d %s %"},
	{`"%s %p", 0, NULL`, "(null) 0x0"},
	{`"%99999999999999999999d", 1`, strings.Repeat(" ", 4095) + "1"},
}

func TestFormats(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, c := range calls {
			var out strings.Builder
			kerneltest.BuildWith(t, e, "kernel void k() { printf("+c[0]+"); }", lang.Options{}, driver.Settings{Output: &out}).Run(1)
			if out.String() != c[1] {
				t.Errorf("printf(%s) gives\n%q, want\n%q", c[0], &out, c[1])
			}
		}
	})
}

func TestOverflowKeepsWholeRecords(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		var out strings.Builder
		k := kerneltest.BuildWith(t, e, `kernel void k(global int *result) {
			result[get_global_id(0)] = printf("%d %d\n", 1, 2);
		}`, lang.Options{}, driver.Settings{Output: &out})
		results := make([]int32, printf.BufferSize/16)
		k.Run(len(results), kerneltest.Slice(results))
		slices.Sort(results)
		printed := len(results) - slices.Index(results, 0)
		rest, ok := strings.CutPrefix(out.String(), strings.Repeat("1 2\n", printed))
		if !ok || results[0] != -1 || !strings.HasPrefix(rest, "\nprintf: output was lost") {
			t.Errorf("%d calls succeeded, and then came %.80q", printed, rest)
		}
		out.Reset()
		if k.Run(2, kerneltest.Slice(results)); out.String() != "1 2\n1 2\n" {
			t.Errorf("the next launch printed %.80q", &out)
		}
	})
}

func TestDamagedBufferIsHarmless(t *testing.T) {
	r, regions := rand.New(rand.NewPCG(1, 1)), []launch.Memory{{Data: []byte("%s%v4d%f%c%")}}
	for range 5000 {
		var buffer []byte
		for range 12 {
			buffer = binary.LittleEndian.AppendUint64(buffer, []uint64{r.Uint64(), r.Uint64N(100), r.Uint64N(8), r.Uint64N(8)}[r.IntN(4)])
		}
		var out bytes.Buffer
		if err := printf.Write(&out, buffer, regions); err != nil || out.Len() > 2000 {
			t.Fatalf("%x: %d bytes, error %v", buffer, out.Len(), err)
		}
	}
}
