package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/pool"
)

// A call is one launch, from the checks to its end. Calls are pooled, so that
// a launch allocates nothing.
type call struct {
	k        *Kernel
	operands []operand
	launch   driver.Launch
	work     bool // the grid is not empty
	held     bool // k is acquired

	values   []byte     // backs the arguments passed by value
	memories []*memory  // acquired
	slices   int        // arguments in host memory
	local    int64      // bytes of local memory
	uses     []pool.Use // on a device of a pool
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
	clear(c.operands)
	clear(c.memories)
	clear(c.launch.Args)
	clear(c.uses)
	c.uses = c.uses[:0]
	c.operands, c.launch.Args, c.values, c.memories = c.operands[:0], c.launch.Args[:0], c.values[:0], c.memories[:0]
	c.k, c.held, c.slices, c.local = nil, false, 0, 0
	c.launch.Life, c.launch.Trace = nil, nil
	calls.Put(c)
}

// room returns n zeroed bytes that live as long as the call.
func (c *call) room(n int) []byte {
	const align = 8
	start := (len(c.values) + align - 1) &^ (align - 1)
	c.values = slices.Grow(c.values, align+n)[:start+n]
	clear(c.values[start:])
	return c.values[start : start+n : start+n]
}

// describe takes the arguments of [Kernel.Run].
func (c *call) describe(args []any) {
	for _, v := range args {
		c.operands = append(c.operands, operandOf(v))
	}
}

// describeArgs takes the arguments of [Kernel.RunArgs]. It copies their inline
// bytes, since pointing at those would move the caller's Args to the heap.
func (c *call) describeArgs(args []Arg) {
	for i := range args {
		a := args[i].op
		if args[i].isInline() {
			value := c.room(a.typ.size)
			copy(value, bytesOf(args[i].inline[:]))
			a.first = unsafe.Pointer(&value[0])
		}
		c.operands = append(c.operands, a)
	}
}

// prepare makes the back end's launch from the grid and the described arguments.
func (c *call) prepare(grid *Range) error {
	if c.k == nil || c.k.sig == nil {
		return errors.New("the kernel is nil")
	}
	if err := c.begin(grid); err != nil {
		return c.fail(err)
	}
	for i := range c.operands {
		if err := c.k.match(i, &c.operands[i]); err != nil {
			return c.argError(i, err)
		}
	}
	for i := range c.operands {
		c.launch.Args = append(c.launch.Args, driver.Arg{})
		if err := c.bind(&c.operands[i], c.k.sig.Params[i].Type, &c.launch.Args[i]); err != nil {
			return c.argError(i, err)
		}
	}
	return c.fail(c.checkTogether())
}

// begin acquires the kernel, and checks the grid and the number of arguments.
func (c *call) begin(grid *Range) (err error) {
	if err := c.k.acquire(); err != nil {
		return err
	}
	c.held, c.launch.Life, c.launch.Trace = true, c.k.dev.life, c.k.dev.trace
	if c.work, err = grid.resolve(c.k, &c.launch); err != nil {
		return err
	}
	if c.k.sig.Untyped {
		typed, err := c.k.symbols.typedFor(c.k, c.operands)
		if err != nil {
			return err
		}
		c.k = typed
	}
	if len(c.operands) != len(c.k.sig.Params) {
		return countError(c.k.sig.Params, len(c.operands))
	}
	return nil
}

func (c *call) argError(i int, err error) error {
	if errors.Is(err, errMismatch) {
		err = nil // the two types say it all
	}
	p := c.k.sig.Params[i]
	return &ArgError{Kernel: c.k.sig.Name, Index: i, Param: p.Name, Want: p.Type.String(), Got: c.operands[i].typeName(), Err: err}
}

// bind writes an operand that has matched the type t as the back end's argument.
// What can still fail is its value, its size on this device, or its being closed.
func (c *call) bind(a *operand, t *lang.Type, out *driver.Arg) (err error) {
	switch {
	case a.kind == argBuffer || a.kind == argImage:
		return c.bindMemory(a.view(), !t.ReadOnly(), out)
	case a.kind == argLocal:
		return c.bindLocal(a, out)
	case a.kind == argSampler:
		out.Kind = driver.ArgSampler
		out.Sampler, err = resolveSampler(*(*Sampler)(a.first))
		return err
	case t.Kind == lang.Pointer:
		out.Kind, out.Data = driver.ArgHost, a.bytes()
		out.Writable, out.Zero = !t.ReadOnly() && a.dir != dirIn, a.dir == dirOut
		c.slices++
		return c.k.dev.checkSize(len(out.Data), 1)
	}
	return c.bindValue(a, t, out)
}

func (c *call) bindValue(a *operand, t *lang.Type, out *driver.Arg) error {
	value := a.bytes()
	if a.kind == argValue {
		value = a.value()
	}
	// The parameter's size is unknown if only the driver knows its type.
	out.Kind, out.Data = driver.ArgValue, c.room(cmp.Or(t.Size, len(value)))
	bothNumbers := a.kind == argValue && a.typ.number != lang.Unknown && t.Kind.IsArithmetic()
	if bothNumbers && a.typ.number != t.Kind {
		return lang.LoadNumber(a.typ.number, value).Store(t, out.Data)
	}
	copy(out.Data, value)
	return nil
}

func (c *call) bindLocal(a *operand, out *driver.Arg) error {
	if have := c.k.dev.info.LocalMemory; int64(a.n) > have/int64(a.typ.size) {
		return overLimit("%d elements are over the device's %d bytes of local memory", a.n, have)
	}
	out.Kind, out.Size = driver.ArgLocal, a.n*a.typ.size
	c.local += int64(max(out.Size, 1)) // the least that a driver gives
	return nil
}

var errOtherDevice = errors.New("it was made on another device")

func (c *call) bindMemory(v *view, writable bool, out *driver.Arg) error {
	if err := v.acquire(); err != nil {
		return err
	}
	c.memories = append(c.memories, v.mem)
	if v.mem.dev != c.k.dev {
		return errOtherDevice
	}
	if writable && v.mem.readOnly != nil {
		return fmt.Errorf("%w, and the kernel could write to it", ErrReadOnly)
	}
	out.Kind, out.Region, out.Image, out.Writable = driver.ArgMemory, v.region(), v.image, writable
	return nil
}

// checkTogether makes the checks that concern the arguments together.
func (c *call) checkTogether() error {
	if need, have := c.local+int64(c.k.sig.LocalMemory), c.k.dev.info.LocalMemory; need > have {
		return overLimit("it needs %d bytes of local memory, and the device has %d", need, have)
	}
	if c.slices > 1 {
		return c.mergeSlices()
	}
	return nil
}

// settle waits for the queued work on the launch's buffers and images.
func (c *call) settle(ctx context.Context) error {
	for _, m := range c.memories {
		if err := m.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) run(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !c.work {
		return c.fail(err)
	}
	if err := c.settle(ctx); err != nil {
		return c.fail(err)
	}
	return c.fail(c.watch(ctx, func() error { return c.k.drv.Run(ctx, &c.launch) }))
}

func countError(params []lang.Param, args int) error {
	list := make([]string, len(params))
	for i, p := range params {
		if list[i] = p.Type.String() + " " + p.Name; p.Type.Go {
			list[i] = p.Name + " " + p.Type.String()
		}
	}
	msg := fmt.Sprintf("got %d arguments for the %d parameters (%s)", args, len(params), strings.Join(list, ", "))
	if args < len(params) {
		msg += "; there is none for " + params[args].Name
	}
	return errors.New(msg)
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
			if j == i || b.Kind != driver.ArgHost || !driver.Overlap(a.Data, b.Data) {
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

// fail names the kernel in err, which may be nil.
func (c *call) fail(err error) error {
	if err == nil {
		return nil
	}
	return wrap("kernel "+c.k.sig.Name, err)
}
