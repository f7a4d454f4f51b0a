// Package routine fits a kernel's callees to their calls. A pointer is fast only
// if its region is a constant, so a callee gets a version for each way in which
// it is called:
//
//	f(global_a + i)            a version that names the region of global_a
//	f(&x), f(&y)               one version for both, if x and y are private and as large
//	f(c ? global_a : &x)       a version that is given the region, and looks it up
//
// The second has a region of the origin [ir.Borrowed], which each call points at
// the variable that it lends. Its accesses are optimised like those to the variable.
package routine

import (
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

const (
	// After so many versions of one callee, the next are not fitted to their offsets.
	// After twice as many, the rest of its calls share one that is fitted to nothing.
	manyVersions = 24
	// maxCode bounds the values of all versions.
	maxCode = 1 << 20
)

// A Routine is a version of a callee. The Aux of a call to it is its place in a [Set].
type Routine struct {
	Func  *ir.Func
	Loans []Loan
	fits  []fit // by argument
}

// A Loan says that a borrowed region stands for the region in an argument.
type Loan struct{ Region, Arg int }

// A fit is what a version assumes of one argument.
type fit struct {
	kind fitKind
	n    uint64
}

type fitKind uint8

const (
	free    fitKind = iota
	fixed           // it is the constant n
	lent            // it is a private region of n bytes
	again           // it is the same private region as argument n
	aligned         // it is an offset whose low n bits are zero
)

// A Set is the routines of a kernel. Each comes after all that it calls.
type Set struct {
	Routines []*Routine

	kernel   *ir.Func
	optimise func(*ir.Func)
	known    map[string]int // by callee and fits
	versions []int          // by callee
	size     int
	alike    map[int]int // see Class
}

// Fit makes the routines that the optimised kernel f calls, which become its
// callees. It gives each to optimise before it looks at that one's own calls.
func Fit(f *ir.Func, optimise func(*ir.Func)) (*Set, error) {
	s := &Set{kernel: f, optimise: optimise, known: map[string]int{}, versions: make([]int, len(f.Callees)), alike: map[int]int{}}
	if err := s.redirect(f); err != nil {
		return nil, err
	}
	f.Callees = nil
	for _, r := range s.Routines {
		lists.Push(&f.Callees, r.Func)
	}
	f.ShareRegions()
	return s, nil
}

// redirect points each call in f at a routine.
func (s *Set) redirect(f *ir.Func) (err error) {
	var facts opt.Facts
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if v.Op != ir.OpCall {
				continue
			}
			if v.Aux, err = s.routineFor(v, &facts); err != nil {
				return err
			}
			r := s.Routines[v.Aux]
			for _, loan := range r.Loans {
				if a, b := s.Class(loan.Region), s.Class(int(v.Args[loan.Arg].Aux)); a != b {
					s.alike[max(a, b)] = min(a, b)
				}
			}
		}
	}
	return nil
}

// Class returns the first of the regions that must be laid out like the given one,
// since loans connect them. That is never a borrowed one.
func (s *Set) Class(region int) int {
	next, ok := s.alike[region]
	if !ok {
		return region
	}
	s.alike[region] = s.Class(next)
	return s.alike[region]
}

// routineFor returns the closest fit for a call that exists or can be afforded.
func (s *Set) routineFor(call *ir.Value, facts *opt.Facts) (uint64, error) {
	for looseness := 0; ; looseness++ {
		fits := s.fitsOf(call, facts, looseness)
		key := fmt.Sprint(call.Aux, fits)
		if n, ok := s.known[key]; ok {
			return uint64(n), nil
		}
		if looseness < min(s.versions[call.Aux]/manyVersions, 2) {
			continue
		}
		s.versions[call.Aux]++
		err := s.add(s.kernel.Callees[call.Aux], fits)
		s.known[key] = len(s.Routines) - 1
		return uint64(len(s.Routines) - 1), err
	}
}

func (s *Set) fitsOf(call *ir.Value, facts *opt.Facts, looseness int) []fit {
	fits := make([]fit, len(call.Args))
	if looseness > 1 {
		return fits
	}
	for i, x := range call.Args {
		isRegion, first := x.Type == ir.Reg && x.IsConst(), slices.Index(call.Args, x)
		isOffset := x.Type == ir.I64 && i > 0 && call.Args[i-1].Type == ir.Reg
		switch {
		case isRegion && !s.kernel.Regions[x.Aux].PerItem():
			fits[i] = fit{fixed, x.Aux}
		case isRegion && first < i:
			fits[i] = fit{again, uint64(first)}
		case isRegion:
			fits[i] = fit{lent, uint64(s.kernel.Regions[x.Aux].Size)}
		case !isOffset || fits[i-1].kind == free:
		case x.IsConst() && fits[i-1].kind != fixed && looseness == 0:
			fits[i] = fit{fixed, x.Aux}
		default:
			fits[i] = fit{aligned, uint64(min(facts.Zeros(x), 3))}
		}
	}
	return fits
}

// add makes a version of a callee, and those that it calls.
func (s *Set) add(callee *ir.Func, fits []fit) error {
	r := &Routine{Func: callee.Clone(), fits: fits}
	borrowed := make([]int, len(fits))
	for i, x := range fits {
		if x.kind == lent {
			borrowed[i] = s.kernel.AddRegion(ir.Region{Name: "borrowed", Space: lang.Private, Origin: ir.Borrowed, Size: int64(x.n)})
			r.Loans = append(r.Loans, Loan{borrowed[i], i})
		}
	}
	s.kernel.Within(r.Func, func() {
		r.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op != ir.OpParam {
				return nil
			}
			switch x := fits[v.Aux]; x.kind {
			case fixed:
				return b.Func.Const(v.Type, x.n)
			case lent:
				return b.Base(borrowed[v.Aux]).Region
			case again:
				return b.Base(borrowed[x.n]).Region
			case aligned:
				return b.Imm(ir.OpAnd, b.Emit(ir.OpParam, v.Type, v.Aux), -1<<x.n)
			}
			return nil
		})
		s.optimise(r.Func)
	})
	s.size += r.Func.Size()
	if s.size > maxCode {
		return errs.Errorf("kernel is too large: with a version for each kind of call, its functions have more than %d operations", maxCode)
	}
	err := s.redirect(r.Func)
	lists.Push(&s.Routines, r)
	return err
}

// Passes reports whether the routine needs to be given argument i.
func (r *Routine) Passes(i int) bool { return r.fits[i].kind == free || r.fits[i].kind == aligned }

// Settle pins the regions that an access may reach without naming them, and readies
// the others that are lent for being interleaved.
func (s *Set) Settle(c *opt.Config) {
	regions := s.kernel.Regions
	pin := func(region int) { regions[region].Pinned, regions[s.Class(region)].Pinned = true, true }
	for _, f := range s.kernel.Funcs() {
		memory := c.Survey(f)
		for _, region := range memory.Named {
			if memory.Exposed(region) {
				pin(region)
			}
		}
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				for i, x := range v.Args {
					if v.Op == ir.OpCall && x.Type == ir.Reg && x.IsConst() && s.Routines[v.Aux].Passes(i) {
						pin(int(x.Aux))
					}
				}
			}
		}
	}
	for region := range regions {
		regions[region].Pinned = regions[s.Class(region)].Pinned
	}
	if len(s.alike) > 0 {
		s.evenOut(c)
	}
}
