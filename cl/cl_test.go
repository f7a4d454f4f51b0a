package cl_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func allPlatforms(t testing.TB) []cl.PlatformID {
	ids, n := make([]cl.PlatformID, 64), uint32(0)
	ok(t, cl.GetPlatformIDs(ids, &n))
	return ids[:n]
}

func allDevices(t testing.TB) (all []cl.DeviceID) {
	for _, p := range allPlatforms(t) {
		ids, n := make([]cl.DeviceID, 64), uint32(0)
		if err := cl.GetDeviceIDs(p, cl.DEVICE_TYPE_ALL, ids, &n); !errors.Is(err, cl.DEVICE_NOT_FOUND) {
			ok(t, err)
			all = append(all, ids[:n]...)
		}
	}
	return all
}

var nowhere *int

func recoverFromNil(t testing.TB) {
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	*nowhere++
}

// A rig is a kernel that divides eight integers, ready to launch.
type rig struct {
	platform string
	device   cl.DeviceID
	context  cl.Context
	queue    cl.CommandQueue
	program  cl.Program
	kernel   cl.Kernel
	mem      cl.Mem
}

func newRig(t testing.TB, d cl.DeviceID) *rig {
	r := &rig{device: d, context: must(cl.CreateContext(nil, []cl.DeviceID{d}, nil))}
	r.queue = must(cl.CreateCommandQueue(r.context, d, 0))
	r.program = must(cl.CreateProgramWithSource(r.context, []string{
		"kernel void divide(global int *x, int by) {", "x[get_global_id(0)] /= by; }"}))
	ok(t, cl.BuildProgram(r.program, nil, "", nil))
	r.kernel = must(cl.CreateKernel(r.program, "divide"))
	data := [8]int32{0, 10, 20, 30, 40, 50, 60, 70}
	r.mem = must(cl.CreateBuffer(r.context, cl.MEM_COPY_HOST_PTR, 32, unsafe.Pointer(&data)))
	t.Cleanup(func() {
		ok(t, errors.Join(cl.Finish(r.queue), cl.ReleaseMemObject(r.mem), cl.ReleaseKernel(r.kernel),
			cl.ReleaseProgram(r.program), cl.ReleaseCommandQueue(r.queue), cl.ReleaseContext(r.context)))
	})
	return r
}

// launch divides elements 2 to 5, using every call that must not allocate.
func (r *rig) launch(by int32) error {
	var event cl.Event
	mem, state := r.mem, int32(99)
	err := errors.Join(
		cl.SetKernelArg(r.kernel, 0, uint(unsafe.Sizeof(mem)), unsafe.Pointer(&mem)),
		cl.SetKernelArg(r.kernel, 1, 4, unsafe.Pointer(&by)),
		cl.EnqueueNDRangeKernel(r.queue, r.kernel, []uint{2}, []uint{4}, []uint{2}, nil, &event),
		cl.Flush(r.queue))
	err = errors.Join(err, cl.WaitForEvents([]cl.Event{event}), cl.Finish(r.queue),
		cl.GetEventInfo(event, cl.EVENT_COMMAND_EXECUTION_STATUS, 4, unsafe.Pointer(&state), nil),
		cl.ReleaseEvent(event))
	if err == nil && state != cl.COMPLETE {
		return errors.New("the event is not complete")
	}
	return err
}

func (r *rig) want(t *testing.T, want [8]int32) {
	t.Helper()
	var got [8]int32
	ok(t, cl.EnqueueReadBuffer(r.queue, r.mem, true, 0, 32, unsafe.Pointer(&got), nil, nil))
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func onEveryDriver(t *testing.T, test func(*testing.T, *rig)) {
	if err := cl.Load(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	for _, d := range allDevices(t) {
		p := must(cl.InfoValue[cl.PlatformID](cl.GetDeviceInfo, d, cl.DEVICE_PLATFORM))
		name := must(cl.InfoString(cl.GetPlatformInfo, p, cl.PLATFORM_NAME))
		t.Run(name, func(t *testing.T) {
			r := newRig(t, d)
			r.platform = name
			test(t, r)
		})
	}
}

func TestLaunch(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		ok(t, r.launch(10))
		r.want(t, [8]int32{0, 10, 2, 3, 4, 5, 60, 70})
		recoverFromNil(t)
		is(t, cl.EnqueueNDRangeKernel(r.queue, r.kernel, nil, []uint{4, 4}, []uint{2}, nil, nil), cl.INVALID_VALUE)
		is(t, cl.Finish(0), cl.INVALID_COMMAND_QUEUE)
		_, err := cl.CreateKernel(r.program, "absent")
		is(t, err, cl.INVALID_KERNEL_NAME)
	})
}

func TestLaunchDoesNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs with -short, empties pools")
	}
	onEveryDriver(t, func(t *testing.T, r *rig) {
		if n := testing.AllocsPerRun(50, func() { ok(t, r.launch(1)) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

// PoCL needs its own SIGFPE handler for this, whichever drivers load later.
func TestDivisionByZero(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		if r.platform == "Portable Computing Language" {
			ok(t, r.launch(0))
		}
		defer func() {
			if err := fmt.Sprint(recover()); !strings.Contains(err, "divide by zero") {
				t.Errorf("Go's own division gave %s", err)
			}
		}()
		t.Log(1 / len(r.platform[:0]))
	})
}

func TestBinaryRoundTrip(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		binary := make([]byte, must(cl.InfoValue[uint](cl.GetProgramInfo, r.program, cl.PROGRAM_BINARY_SIZES)))
		list := []*byte{&binary[0]}
		ok(t, cl.GetProgramInfo(r.program, cl.PROGRAM_BINARIES, 8, unsafe.Pointer(&list[0]), nil))
		p := must(cl.CreateProgramWithBinary(r.context, []cl.DeviceID{r.device}, [][]byte{binary}, nil))
		defer cl.ReleaseProgram(p)
		built := make(chan cl.Program, 1)
		ok(t, cl.BuildProgram(p, nil, "", func(p cl.Program) { built <- p }))
		if got := <-built; got != p {
			t.Errorf("the callback got %#x, want %#x", got, p)
		}
		if names := must(cl.InfoString(cl.GetProgramInfo, p, cl.PROGRAM_KERNEL_NAMES)); names != "divide" {
			t.Errorf("the kernels are %q", names)
		}
	})
}

// There are more callbacks here than a process can have C function pointers.
func TestManyEventCallbacks(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		const n = 2100
		done := make(chan int, n)
		gate := must(cl.CreateUserEvent(r.context))
		defer cl.ReleaseEvent(gate)
		for i := range n {
			ok(t, cl.SetEventCallback(gate, cl.COMPLETE, func(e cl.Event, status int32) {
				if e != gate || status != cl.COMPLETE {
					t.Errorf("the callback got %#x, %d", e, status)
				}
				done <- i
			}))
		}
		ok(t, cl.SetUserEventStatus(gate, cl.COMPLETE))
		var seen [n]bool
		for range n {
			seen[<-done] = true
		}
		if i := slices.Index(seen[:], false); i >= 0 {
			t.Errorf("callback %d did not run", i)
		}
	})
}

// The call has the most parameters, most of them on the C stack.
func TestReadRect(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		var got [2]int32
		ok(t, cl.EnqueueReadBufferRect(r.queue, r.mem, true, &[3]uint{4, 0, 0}, &[3]uint{}, &[3]uint{4, 2, 1},
			16, 0, 4, 0, unsafe.Pointer(&got), nil, nil))
		if got != [2]int32{10, 50} {
			t.Errorf("got %v, want [10 50]", got)
		}
	})
}

func TestNativeKernel(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, r *rig) {
		if must(cl.InfoValue[uint64](cl.GetDeviceInfo, r.device, cl.DEVICE_EXECUTION_CAPABILITIES))&cl.EXEC_NATIVE_KERNEL == 0 {
			t.Skip("no native kernels")
		}
		args := make([]byte, 16)
		args[0] = 7
		ok(t, cl.EnqueueNativeKernel(r.queue, func(args unsafe.Pointer) {
			(*(**[8]int32)(unsafe.Add(args, 8)))[1] = int32(*(*byte)(args))
		}, args, []cl.Mem{r.mem}, []uint{8}, nil, nil))
		r.want(t, [8]int32{0, 7, 20, 30, 40, 50, 60, 70})
	})
}

func TestError(t *testing.T) {
	for err, want := range map[cl.Error]string{
		-30: "CL_INVALID_VALUE (-30)", -1001: "CL_PLATFORM_NOT_FOUND_KHR (-1001)", -9999: "unknown OpenCL error (-9999)",
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

// BenchmarkCall shows the cost of crossing into a driver.
func BenchmarkCall(b *testing.B) {
	if err := cl.Load(); err != nil {
		b.Skip(err)
	}
	r := newRig(b, allDevices(b)[0])
	for i := int32(0); b.Loop(); i++ {
		by := i
		if err := cl.SetKernelArg(r.kernel, 1, 4, unsafe.Pointer(&by)); err != nil {
			b.Fatal(err)
		}
	}
}
