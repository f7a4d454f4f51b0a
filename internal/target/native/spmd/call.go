package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/routine"
)

// A routine runs for one vector of work-items, under the mask of its call. The mask,
// the arguments and then the results pass through the temporaries, and the ids
// through the words of the frame. There is no stack, so a routine that faults or is
// stopped leaves the code at once, just as the kernel does.

// fitRoutines makes and optimises the routines that f calls.
func (k *Kernel) fitRoutines(f *ir.Func) (err error) {
	k.routines, err = routine.Fit(f, func(g *ir.Func) {
		k.config.Run(g, opt.Pass{Name: "bind", Run: k.bind})
		k.config.Run(g, opt.Early...)
		k.config.Run(g, opt.Late...)
	})
	return err
}

// emitRoutines builds the routines, each after all the calls of it.
func (k *Kernel) emitRoutines() {
	k.Routines = make([]*ir.Func, len(k.bodies))
	for i := len(k.bodies) - 1; i >= 0; i-- {
		body := k.bodies[i]
		d := k.newDriver(body.Name, k.config.Survey(body.Func))
		k.Routines[i] = d.Func
		d.routine(body, k.varying[i])
		d.Func.Finish()
	}
}

// routine builds the code of body. By argument, varying says whether the lanes of
// some call differ in it.
func (d *driver) routine(body *phase.Phase, varying []bool) {
	d.inRoutine = true
	link := d.Emit(ir.OpParam, ir.I64, 0)
	d.poll() // calls within calls can take long without any loop
	for i := range d.item {
		d.item[i] = frame.Word(d.Func, d.idType(), frame.WordItem+i, 0)
	}
	d.item[ir.InGroup] = frame.Word(d.Func, ir.I32, frame.WordItem+ir.InGroup, 0)
	var params []*ir.Value
	for _, v := range body.Blocks[0].Values {
		if v.Op != ir.OpParam {
			continue
		}
		lists.Push(&params, v)
		v.Flags = ir.Shared
		if int(v.Aux) < len(varying) && varying[v.Aux] {
			v.Flags = 0
		}
	}
	body.Changed()
	e := d.newEmitter(body)
	e.before, e.entry = d.Block, e.fullMask()
	if d.Lanes > 1 {
		e.entry = &mask{vector: e.readBack(ir.Bool.Vector(), e.inTemp(0))}
	}
	for _, v := range params {
		e.receive(v)
	}
	e.run()
	e.Emit(ir.OpReturn, ir.Void, 0, link)
	e.finish()
}

// receive reads an OpParam or an OpResult. Nothing else may have used the temporaries
// since it was written. A uniform one is read from lane 0, idle or not.
func (e *emitter) receive(v *ir.Value) {
	e.define(v, e.readBack(e.heldType(v), e.inTemp(1+int(v.Aux))))
}

// hand writes the arguments of an OpCall or an OpReturn, as far as they are wanted.
func (e *emitter) hand(v *ir.Value, wanted func(i int) bool) {
	// Computing one may need the temporaries, so all are computed first.
	lanes := make([]*ir.Value, len(v.Args))
	for i, x := range v.Args {
		switch {
		case !wanted(i):
		case e.Lanes == 1:
			lanes[i] = e.base(x)
		default:
			lanes[i] = e.vector(x)
		}
	}
	if v.Op == ir.OpCall && e.Lanes > 1 {
		e.spill(0, e.lanesOf(e.mask))
	}
	for i, x := range lanes {
		if x != nil {
			e.spill(1+i, x)
		}
	}
}

// call emits the OpCall that is the first of the values, and reads its results.
func (e *emitter) call(values []*ir.Value) {
	v := values[0]
	r := e.routines.Routines[v.Aux]
	e.hand(v, r.Passes)
	if e.varying[v.Aux] == nil {
		e.varying[v.Aux] = make([]bool, len(v.Args))
	}
	for i, x := range v.Args {
		if !e.an.Uniform(x) {
			e.varying[v.Aux][i] = true
		}
	}
	for _, loan := range r.Loans {
		e.lend(int(v.Args[loan.Arg].Aux), loan.Region)
	}
	if !e.inRoutine {
		e.saveItem()
	}
	e.Emit(ir.OpCall, ir.Void, v.Aux)
	for _, w := range values[1:] {
		if w.Op == ir.OpCall {
			break
		}
		if w.Op == ir.OpResult {
			e.receive(w)
		}
	}
}

// lend makes the entry of a borrowed region describe a private one.
func (e *emitter) lend(region, borrowed int) {
	entry := e.Entry(borrowed, 0)
	e.setWord(entry+frame.EntryBase, e.home(region))
	e.setWord(entry+frame.EntryAddress, e.word(e.Entry(region, frame.EntryAddress)))
	if h := &e.Homes[borrowed]; h.Listed {
		e.setWord(entry+frame.EntryLen, e.Int(ir.I64, h.Size))
		e.setWord(entry+frame.EntryWritable, e.Int(ir.I64, h.Size))
		e.setWord(entry+frame.EntryStride, e.Int(ir.I64, h.Stride))
	}
	e.setWord(entry+frame.EntrySpace, e.Int(ir.I64, int64(e.Regions[region].Space)))
}

// home returns the address of the first copy of a region that is in the frame.
func (e *emitter) home(region int) *ir.Value {
	if e.Regions[region].Origin == ir.Borrowed {
		return e.word(e.Entry(region, frame.EntryBase))
	}
	return e.inFrame(e.Homes[region].Offset)
}
