package cleat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A call is one launch, from the checks to its end. Calls are pooled, so that
// a launch allocates nothing.
type call struct {
	k      *Kernel
	launch driver.Launch
	work   bool // the grid is not empty
	held   bool // k is acquired

	values   []byte    // backs the arguments passed by value
	memories []*memory // acquired
	slices   int       // arguments in host memory
	local    int64     // bytes of local memory
}

var calls = sync.Pool{New: func() any { return new(call) }}

func newCall(k *Kernel) *call {
	c := calls.Get().(*call)
	c.k = k
	return c
}

// finish lets go of all that the call holds.
func (c *call) finish() {
	for _, m := range c.memories {
		m.release()
	}
	if c.held {
		c.k.release()
	}
	clear(c.memories)
	clear(c.launch.Args)
	c.launch.Args, c.values, c.memories = c.launch.Args[:0], c.values[:0], c.memories[:0]
	c.k, c.held, c.slices, c.local = nil, false, 0, 0
	c.launch.Life, c.launch.Trace = nil, nil
	calls.Put(c)
}

func (c *call) bindAll(grid *Range, args []any) error {
	if err := c.begin(grid); err != nil {
		return err
	}
	if c.k.sig.Untyped || len(args) != len(c.k.sig.Params) {
		list := make([]Arg, len(args))
		for i, v := range args {
			list[i].op = operandOf(v)
		}
		return c.bindList(list)
	}
	for i, v := range args {
		a := operandOf(v)
		if err := c.bind(i, &a, nil); err != nil {
			return err
		}
	}
	return c.end()
}

func (c *call) bindArgs(grid *Range, args []Arg) error {
	if err := c.begin(grid); err != nil {
		return err
	}
	return c.bindList(args)
}

func (c *call) bindList(args []Arg) error {
	if c.k.sig.Untyped {
		typed, err := c.k.typedFor(args)
		if err != nil {
			return c.fail(err)
		}
		c.k = typed
	}
	if params := c.k.sig.Params; len(args) != len(params) {
		return c.fail(countError(params, len(args)))
	}
	for i := range args {
		if err := c.bind(i, &args[i].op, &args[i].inline); err != nil {
			return err
		}
	}
	return c.end()
}

func (c *call) begin(grid *Range) (err error) {
	if c.k == nil || c.k.sig == nil {
		return errors.New("the kernel is nil")
	}
	if err := c.k.acquire(); err != nil {
		return c.fail(err)
	}
	c.held, c.launch.Life, c.launch.Trace = true, c.k.dev.life, c.k.dev.trace
	c.work, err = grid.resolve(c.k, &c.launch)
	return c.fail(err)
}

func countError(params []driver.Param, args int) error {
	list := make([]string, len(params))
	for i, p := range params {
		list[i] = p.Type.String() + " " + p.Name
	}
	msg := fmt.Sprintf("got %d arguments for the %d parameters (%s)", args, len(params), strings.Join(list, ", "))
	if args < len(params) {
		msg += "; there is none for " + params[args].Name
	}
	return errors.New(msg)
}

// end makes the checks that concern the arguments together.
func (c *call) end() error {
	if need, have := c.local+int64(c.k.sig.LocalMemory), c.k.dev.info.LocalMemory; need > have {
		return c.fail(overLimit("it needs %d bytes of local memory, and the device has %d", need, have))
	}
	if c.slices > 1 {
		return c.fail(c.mergeSlices())
	}
	return nil
}

// mergeSlices makes the uses of one slice agree on how it travels, and refuses
// slices that overlap in part: a device with its own memory could not keep
// them in step.
func (c *call) mergeSlices() error {
	args, params := c.launch.Args, c.k.sig.Params
	for i := range args {
		a := &args[i]
		if a.Kind != driver.ArgHost || len(a.Data) == 0 {
			continue
		}
		for j := range args {
			b := &args[j]
			if j == i || b.Kind != driver.ArgHost || !overlap(a.Data, b.Data) {
				continue
			}
			if driver.SameMemory(a.Data, b.Data) {
				a.Writable, a.Zero = a.Writable || b.Writable, a.Zero && b.Zero
			} else if a.Writable || b.Writable {
				return fmt.Errorf("the slices for %s and %s overlap in part, and one is writable", params[i].Name, params[j].Name)
			}
		}
	}
	return nil
}

func overlap(a, b []byte) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	first := func(s []byte) uintptr { return uintptr(unsafe.Pointer(&s[0])) }
	return first(a) < first(b)+uintptr(len(b)) && first(b) < first(a)+uintptr(len(a))
}

func (c *call) run(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !c.work {
		return c.fail(err)
	}
	for _, m := range c.memories {
		if err := m.settle(ctx); err != nil {
			return c.fail(err)
		}
	}
	return c.fail(c.k.drv.Run(ctx, &c.launch))
}

// fail names the kernel in err, which may be nil.
func (c *call) fail(err error) error {
	if err == nil {
		return nil
	}
	return wrap("kernel "+c.k.sig.Name, err)
}
