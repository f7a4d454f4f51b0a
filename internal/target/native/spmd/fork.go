package spmd

import "github.com/cleat-go/cleat/internal/ir"

//go:noinline
func (d *driver) coldBlock() *ir.Block {
	b := d.NewBlock()
	b.Cold = true
	return b
}

// require goes on if c is true, and otherwise to the block fail.
func (d *driver) require(c *ir.Value, fail *ir.Block) {
	if !c.Is(1) {
		next := d.NewBlock()
		d.Branch(c, next, fail)
		d.Block = next
	}
}

// A fork is code that has a slow path. Its tests lead to slow, and both ways meet at end.
type fork struct{ slow, end *ir.Block }

//go:noinline
func (d *driver) fork() fork { return fork{d.coldBlock(), d.NewBlock()} }

// divert ends the fast path of f. It starts the slow one, and reports whether anything leads there.
//
//go:noinline
func (d *driver) divert(f fork) bool {
	d.Jump(f.end)
	d.Block = f.slow
	if len(f.slow.Preds) == 0 {
		d.Block = f.end
	}
	return d.Block == f.slow
}

// join ends the slow path of f, and goes on after both.
//
//go:noinline
func (d *driver) join(f fork) {
	d.Jump(f.end)
	d.Block = f.end
}
