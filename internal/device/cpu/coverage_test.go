package cpu_test

import (
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

func TestCoverageOfACallee(t *testing.T) {
	const source = `__attribute__((noinline)) int f(int x) {
		if (x > 99)
			return 0;
		return x; }
		kernel void k(global int *p) { p[get_global_id(0)] = f(1) + f(2); }`
	var runs [6]atomic.Int64 // by line
	var listed [6]bool
	counter := func(at lang.Position, _ string) *atomic.Int64 {
		listed[at.Line] = true
		return &runs[at.Line]
	}
	k := kerneltest.BuildWith(t, Must(cpu.New()), source, lang.Options{}, driver.Settings{Check: cpu.Check, Coverage: counter})
	Equal(t, listed[2:], true, true, true, true)
	k.Run(3, kerneltest.Slice(make([]int32, 3)))
	Equal(t, []int64{runs[2].Load(), runs[3].Load(), runs[4].Load(), runs[5].Load()}, 6, 0, 6, 3)
}
