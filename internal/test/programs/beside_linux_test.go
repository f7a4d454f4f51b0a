package programs

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cleat-go/cleat/cl"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

var (
	driver = flag.String("driver", "", "the `library` of the OpenCL driver that BenchmarkBuild compares with")
	// The process that builds one program for the benchmark is given these.
	child    = flag.String("child", "", "the `program` that TestChild builds")
	onDriver = flag.Bool("on-driver", false, "TestChild builds on the first device of the loader")
)

// BenchmarkBuild takes each program from text to the machine code of all its kernels, in a
// process of its own, and reports the processor time and the peak of resident memory. With
// -driver it does the same there, and reports the built-in device's share of each.
func BenchmarkBuild(b *testing.B) {
	for _, p := range slices.Concat(hashcat(b), gromacs(b)) {
		b.Run(p.name, func(b *testing.B) {
			var own cost
			for b.Loop() {
				own = inChild(b, "-child", p.name)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(own.time.Seconds(), "s")
			b.ReportMetric(own.megabytes, "MB")
			if *driver == "" {
				return
			}
			// With no list of vendors, the loader has only that driver.
			b.Setenv("OCL_ICD_VENDORS", b.TempDir())
			b.Setenv("OCL_ICD_FILENAMES", *driver)
			theirs := inChild(b, "-child", p.name, "-on-driver")
			b.ReportMetric(theirs.time.Seconds(), "driver-s")
			b.ReportMetric(theirs.megabytes, "driver-MB")
			b.ReportMetric(own.time.Seconds()/theirs.time.Seconds(), "x-time")
			b.ReportMetric(own.megabytes/theirs.megabytes, "x-memory")
		})
	}
}

type cost struct {
	time      time.Duration
	megabytes float64
}

func inChild(b *testing.B, args ...string) cost {
	args = append(args, "-test.run=^TestChild$", "-flavours", "-files", *files, "-simd", *simd)
	cmd := exec.CommandContext(b.Context(), os.Args[0], args...)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	state := cmd.ProcessState
	return cost{state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func TestChild(t *testing.T) {
	if *child == "" {
		t.Skip("BenchmarkBuild runs it")
	}
	all := slices.Concat(hashcat(t), gromacs(t))
	p := all[slices.IndexFunc(all, func(p program) bool { return p.name == *child })]
	if *onDriver {
		p.buildOnDriver(t)
	} else {
		p.compile(t)
	}
}

// buildOnDriver calls the driver directly, so that none of cleat's work counts as its own.
func (p program) buildOnDriver(t *testing.T) {
	t.Chdir(p.root)
	platforms, devices := make([]cl.PlatformID, 1), make([]cl.DeviceID, 1)
	Check(t, cl.GetPlatformIDs(platforms, nil))
	Check(t, cl.GetDeviceIDs(platforms[0], cl.DEVICE_TYPE_ALL, devices, nil))
	built := Must(cl.CreateProgramWithSource(Must(cl.CreateContext(nil, devices, nil)), []string{string(p.text())}))
	Check(t, cl.BuildProgram(built, devices, strings.Join(strings.Fields(p.options), " "), nil))
	// A driver may leave machine code until the kernels are asked for.
	var n uint32
	Check(t, cl.CreateKernelsInProgram(built, nil, &n))
	Check(t, cl.CreateKernelsInProgram(built, make([]cl.Kernel, n), nil))
}
