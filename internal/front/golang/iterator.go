package golang

import (
	"go/ast"
	"go/types"
	"slices"
)

// The body of a loop over a function is itself a function, which the iterator calls. To
// jump out, it notes where to and returns false. The jump is made once the iterator is done.

// A rangeBody is one inlined call of such a body.
type rangeBody struct {
	*iteration
	end *label
}

// An iteration is what the calls of one loop's body share.
type iteration struct {
	exit  value // 0 while the loop goes on, and then the place in exits, from 1
	exits []*label
}

func (k *kernel) rangeFunc(s *ast.RangeStmt, named *jumps) {
	iterator := k.stable(k.expr(s.X))
	k.pos = s.Pos()
	outer, after := k.frame, k.newLabel("break")
	loop := &iteration{exit: k.copyOf("exit", k.zero(runeType))}
	goesOn := expression(boolType, "("+loop.exit.c+" == 0)")

	yield := k.newTarget("the body of a loop")
	yield.call = func(args []value) []value {
		caller := k.here()
		f := newFrame(outer.name)
		f.call, f.outer, f.instance, f.results = outer.call, outer, outer.instance, outer.results
		f.body = &rangeBody{iteration: loop}
		k.frame, k.pos = f, s.Pos()
		f.body.end = k.newLabel("continue")
		k.when(k.check(goesOn, "yield", intValue(0), intValue(0)), func() {
			k.enclosing(named, after, f.body.end, func() { k.iteration(s, append(slices.Clip(args), value{}, value{})) })
		})
		k.mark(f.body.end)
		k.frame, k.pos = caller.frame, caller.pos
		return []value{goesOn}
	}
	yieldType := iterator.typ.Underlying().(*types.Signature).Params().At(0).Type()
	k.invoke(iterator, []value{reference(yieldType, yield)})

	k.pos = s.Pos()
	for i, to := range loop.exits {
		if to != after {
			k.when(loop.exit.c+" == "+itoa(int64(i+1)), func() { k.goTo(to) })
		}
	}
}

// leave jumps from a loop's body to a label outside it.
func (k *kernel) leave(body *rangeBody, to *label) {
	if !slices.Contains(body.exits, to) {
		body.exits = append(body.exits, to)
	}
	k.assign(body.exit, intValue(int64(1+slices.Index(body.exits, to))))
	k.jump(body.end)
}
