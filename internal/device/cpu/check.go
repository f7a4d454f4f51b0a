package cpu

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// Check is the [driver.Settings.Check] of this device. Only this leads to the checking
// mode, so programs that never ask for it do not link it.
func Check(built driver.Program, src *lang.Source) {
	p := built.(*program)
	p.checking, p.engine = true, engine{name: interpreter.name, load: interp.NewChecking}
	if p.settings.Coverage != nil && p.checked.Text != nil {
		p.countStatements(src)
	}
}

// countStatements makes the checking mode count the runs of each statement.
func (p *program) countStatements(src *lang.Source) {
	texts := map[string]string{src.Name: string(src.Text)}
	for _, in := range p.checked.Text.Included {
		texts[in.Path] = in.Text
	}
	counter := func(at lang.Position) *atomic.Int64 {
		return p.settings.Coverage(at, texts[at.File])
	}
	p.marks = true
	p.engine.load = func(f *ir.Func) (launch.Kernel, error) { return interp.NewCounting(f, counter) }
	// The profile must also have the statements of kernels that never run.
	for _, k := range p.checked.Kernels {
		f, err := p.checked.Lower(k.Name, front.LowerOptions{Marks: true})
		if err != nil {
			continue // reported if the kernel is asked for
		}
		for _, g := range f.Funcs() {
			for _, b := range g.Blocks {
				for _, v := range b.Values {
					if v.IsMark() {
						counter(f.Position(v.Pos))
					}
				}
			}
		}
	}
}
