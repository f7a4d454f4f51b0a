package conformance

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// teamKernels are those of subgroups.cl, with the numbers that each work-item reads.
var teamKernels = []struct {
	name string
	each int
}{{"quantised", 32}, {"softmax", 8}, {"scan", 1}, {"compact", 16}, {"sort", 1}, {"product", 8}}

func hasSubGroupExtensions(info cleat.DeviceInfo) bool {
	return info.Has("cl_intel_subgroups") && info.Has("cl_khr_subgroup_ballot") && info.Has("cl_khr_subgroup_clustered_reduce")
}

func (r *rig) hasAllSubGroups() bool { return r.hasOnlyWarps() || hasSubGroupExtensions(r.info) }

// hasOnlyWarps reports whether cleat supplies the functions, in sub-groups of one size.
func (r *rig) hasOnlyWarps() bool { return r.traits().PTX }

// teamLaunch returns what runs one of those kernels on n numbers, and its output.
func (r *rig) teamLaunch(name string, each, n int) (func(), *cleat.Buffer[float32]) {
	random, numbers := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(random.IntN(19) - 9)
	}
	p, err := r.dev.Compile(r.ctx, cleat.File(os.DirFS("testdata"), "subgroups.cl"), cleat.Standard("3.0"))
	Check(r, err)
	k, in, out := Must(p.Kernel(name)), Must(cleat.Upload(r.dev, numbers)), Must(cleat.Upload(r.dev, make([]float32, n)))
	return func() { r.run(k, cleat.Grid(n/each).Local(256), in, out) }, out
}

func TestKernelsWithSubGroups(t *testing.T) {
	results := func(r *rig) (all [][]float32) {
		for _, k := range teamKernels {
			launch, out := r.teamLaunch(k.name, k.each, 1<<16)
			launch()
			all = append(all, read[float32](r, out))
		}
		return all
	}
	onEveryDevice(t, func(r *rig) {
		if !hasSubGroupExtensions(r.info) || r.info.Kind == cleat.Builtin {
			r.Skip("it is no driver with the extensions")
		}
		want := results(builtinRig(t))
		for k, got := range results(r) {
			for i, x := range got {
				if y := want[k][i]; !(math.Abs(float64(x-y)) <= 1e-6) {
					r.Fatalf("%s: element %d is %v, and %v on the built-in device", teamKernels[k].name, i, x, y)
				}
			}
		}
	})
}

func BenchmarkSubGroups(b *testing.B) {
	for _, k := range teamKernels {
		for _, info := range testDevices() {
			if !hasSubGroupExtensions(info) {
				continue
			}
			b.Run(k.name+"/"+info.Platform, func(b *testing.B) {
				r := &rig{TB: b, ctx: b.Context(), info: info}
				r.dev = r.open()
				launch, _ := r.teamLaunch(k.name, k.each, 1<<20)
				launch()
				for b.Loop() {
					launch()
				}
			})
		}
	}
}
