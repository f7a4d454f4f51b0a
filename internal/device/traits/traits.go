// Package traits is the one place that knows drivers by name. Other code asks what
// a device does, and never who made it.
//
// The zero value of each trait is what the specification promises. What a driver
// can be asked, such as a kernel's limits or an extension, is no trait.
package traits

import (
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Traits are the ways in which a driver needs or allows special treatment. The
// table below gives each one's reason and source.
type Traits struct {
	Simulator bool // it runs no real code, whatever type it claims
	Remote    bool // a server has the device

	// Building
	OptimisesPastItself bool     // it cannot run all that its optimiser makes of kernels in Go
	PTX                 bool     // its binaries are NVIDIA's assembly text
	CodeObjects         bool     // it loads AMD's code objects, and names devices by target ID
	Settings            []string // the variables that change the code that it generates
	OwnCache            bool     // its own cache serves as well as cleat's
	OwnCacheOff         Setting  // what turns its own cache off
	CompilesAtLaunch    bool     // a binary has code only for the launches so far
	LosesVariables      bool     // if it has no variables at program scope, it does not refuse them clearly
	AbortsOnExtern      bool     // a unit that uses another's variable ends the process
	ExitsOnUnsized      bool     // so does one that uses an extern array without a length
	OldAtomicsIf        string   // the condition, for #if, under which cleat cannot build on C11's atomic functions
	BuiltinPrefix       string   // what it puts before a name that a built-in function has too
	RoomierFlag         string   // lets a kernel take up to 64 registers, and no more
	LogName             string   // its log calls the text this, and ignores #line
	ArgInfoFailure      string   // the log of a build that only -cl-kernel-arg-info has spoilt

	// Launching and waiting
	Eager              bool  // commands start without clFlush
	MarkerIsQuicker    bool  // a marker after a kernel ends sooner than the kernel's own event
	QuerySuffices      bool  // once a query shows that a command has ended, all queues see its writes
	QueryBlocks        bool  // asking for a kernel's status may wait for the kernel
	UnderstatesGroups  bool  // kernels run in groups up to the device's limit, whatever their own
	SpinsInWait        bool  // clWaitForEvents keeps a core busy
	NanosecondsPerTick Ratio // of event times; zero for 1

	// Memory
	FillNeedsEvent       bool // a fill that is not asked for an event may not happen
	FullIsOutOfResources bool // a full device answers CL_OUT_OF_RESOURCES
	PartsMustNotOverlap  bool // sub-buffers that overlap cannot be released
	MisplacesImageCopies bool // a copy between an image and a buffer must start at the buffer's start
}

// A Setting is an environment variable with a value.
type Setting struct{ Name, Value string }

// A Ratio is a fraction.
type Ratio struct{ Num, Den int64 }

const poclPlatform = "Portable Computing Language"

// table has a row for each driver, and a device has the traits of all the rows that
// match it. "Seen" marks what tests have shown on the driver itself.
var table = []struct {
	matches func(*driver.Info) bool
	set     func(*Traits)
}{
	{platform("NVIDIA"), func(t *Traits) {
		// Seen: the binary is PTX, which the driver must still compile, and it keeps what
		// it compiles.
		t.PTX, t.OwnCache, t.OwnCacheOff = true, true, Setting{"CUDA_CACHE_DISABLE", "1"}
		// Seen: with the flag it writes bad PTX for a kernel without parameters.
		t.ArgInfoFailure = "Parsing error near '}'"
		// Seen: it holds a small kernel to 32 registers. With Go's checks, too few are then
		// left for loads to overlap in a loop.
		t.RoomierFlag = "-cl-nv-maxrregcount=64"
		// Seen: positions are those of the flattened text.
		t.LogName = "<kernel>"
		// Seen: it makes a kernel's event before it starts the kernel, but a marker
		// while the kernel runs.
		t.Eager, t.MarkerIsQuicker = true, true
		// Seen: it answers 256 for nearly any kernel.
		t.UnderstatesGroups = true
		// Seen: a core is busy for the whole wait. A query reports a fault as well.
		t.SpinsInWait = true
		// Seen: the conformance suite passes with no wait after the query, and that wait
		// adds half a microsecond to a launch.
		t.QuerySuffices = true
		// Seen: it crashes in clReleaseMemObject.
		t.PartsMustNotOverlap = true
	}},
	{platform(poclPlatform), func(t *Traits) {
		// Seen: it generates code for each local size when that is first launched.
		t.CompilesAtLaunch, t.OwnCacheOff = true, Setting{"POCL_KERNEL_CACHE", "0"}
		t.Settings = []string{"POCL_EXTRA_BUILD_FLAGS", "POCL_WORK_GROUP_METHOD", "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME"}
		// Macros rename the built-in functions, and so all else of those names (PoCL's
		// include/_builtin_renames.h).
		t.BuiltinPrefix = "_cl_"
		// Seen in 3.1: the kernels then read garbage.
		t.LosesVariables = true
		// Seen in 3.1: it declares them for generic pointers, which it does not have.
		t.OldAtomicsIf = "__OPENCL_C_VERSION__ == 200 && !defined(cl_ext_float_atomics)"
		// Seen: its threads take a command as soon as it is queued.
		t.Eager = true
	}},
	{func(i *driver.Info) bool { return strs.Contains(strings.ToLower(i.Version), "pocl-remote") }, func(t *Traits) {
		// Seen: it repeats what the server's driver says of itself. That driver builds.
		t.Remote, t.OwnCache, t.OwnCacheOff = true, true, Setting{}
	}},
	{platform("AMD"), func(t *Traits) {
		// ROCm/clr: rocclr/device/rocm/rocprogram.cpp, and rocclr/utils/flags.hpp.
		t.CodeObjects = true
		t.Settings = []string{"AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "AMD_OCL_LINK_OPTIONS", "AMD_OCL_LINK_OPTIONS_APPEND"}
	}},
	{platform("Apple"), func(t *Traits) {
		// On Apple's and on AMD's GPUs (GROMACS merge request 3817; KNLMeansCL pull
		// request 60).
		t.FillNeedsEvent = true
	}},
	{func(i *driver.Info) bool { return i.Platform == "Apple" && i.Vendor == "Apple" && i.Kind == driver.GPU }, func(t *Traits) {
		// Times are readings of mach_absolute_time, whose clock has 24 MHz on Apple
		// silicon (OpenMM issue 2489; TornadoVM issue 905).
		t.NanosecondsPerTick = Ratio{125, 3}
	}},
	{func(i *driver.Info) bool { return platform("Intel")(i) && i.Kind != driver.GPU }, func(t *Traits) {
		// They choose the instruction set and the vectoriser, and libintelocl.so names them.
		t.Settings = []string{"CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_USE_VECTORIZER", "CL_CONFIG_CPU_VECTORIZER_MODE"}
	}},
	{func(i *driver.Info) bool { return platform("Intel")(i) && i.Kind == driver.GPU }, func(t *Traits) {
		// A command whose memory cannot be made resident is refused so, as is one after
		// a hang (compute-runtime: getErrorCodeFromTaskCount in command_queue.cpp).
		t.FullIsOutOfResources = true
	}},
	{platform("rusticl"), func(t *Traits) {
		// Mesa: create_buffer and create_texture in rusticl/core/context.rs.
		t.FullIsOutOfResources = true
		// It takes the buffer's offset for a number of pixels (Mesa 25.0: copy_to_buffer
		// in rusticl/core/memory.rs). Seen in 26.1 too: zeros, or a corrupt heap.
		t.MisplacesImageCopies = true
		// An event is locked while its command is carried out. That lasts until the kernel
		// ends on llvmpipe, or with profiling (Event::call in rusticl/core/event.rs).
		t.QueryBlocks = true
		// Seen in 26.1: they end in an internal error of its compiler.
		t.LosesVariables = true
		// Seen in 26.1: "Array size must be at least 1", from its SPIR-V translator; and
		// "Invalid linkage type" for an atomic function whose order or scope is no constant.
		t.ExitsOnUnsized, t.OldAtomicsIf = true, "1"
	}},
	{platform("Oclgrind"), func(t *Traits) {
		// Seen: it claims every type, and positions are those of the flattened text.
		t.Simulator, t.LogName = true, "input.cl"
		// Seen: a slice's bounds become llvm.usub.sat, which it does not interpret.
		t.OptimisesPastItself = true
		// Seen in 21.10: an assertion in clCompileProgram, and "Undefined external function".
		t.AbortsOnExtern, t.OldAtomicsIf = true, "1"
	}},
	{func(i *driver.Info) bool {
		return i.Kind == driver.Accelerator && strs.Contains(i.Platform, "Emulation")
	}, func(t *Traits) {
		// Intel's "FPGA Emulation Platform" claims to be an accelerator.
		t.Simulator = true
	}},
}

// platform matches by the start of the platform's name.
//
//go:noinline
func platform(prefix string) func(*driver.Info) bool {
	return func(i *driver.Info) bool { return strs.HasPrefix(i.Platform, prefix) }
}

// Of returns the traits of a device.
func Of(device *driver.Info) (t Traits) {
	for _, row := range table {
		if row.matches(device) {
			row.set(&t)
		}
	}
	return t
}

// Nickname returns one word for a platform, such as "PoCL" or "Intel".
func Nickname(platform string) string {
	if platform == poclPlatform {
		return "PoCL"
	}
	word, _, _ := strings.Cut(strings.ReplaceAll(platform, "(", " "), " ")
	return word
}
