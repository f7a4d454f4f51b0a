// Package opt holds the passes that improve a function without regard to the
// machine. They keep its results and whether it faults; if it has several
// faults, which one is met first may change.
package opt

import (
	"fmt"
	"io"

	"github.com/cleat-go/cleat/internal/ir"
)

// Config steers the passes.
type Config struct {
	Aliased bool // arguments in global memory may overlap
	Lenient bool // an access out of bounds is no fault
	// Small, if set, reports whether a region is shorter than 2^31 - 2^21 bytes.
	Small  func(region int) bool
	Verify bool      // verify the function after each pass
	Dump   io.Writer // if set, gets the function after each pass
}

// Pass is a named step of a pipeline.
type Pass struct {
	Name string
	// Run reports whether it changed the function enough to need tidying.
	Run func(*ir.Func, *Config) bool
}

// Tidy folds constants, merges equal values and straightens control flow.
var Tidy = Pass{"simplify", simplify}

// Hoist moves what is the same in each iteration out of its loop.
var Hoist = Pass{"hoist", hoist}

// Reduce gives each cycle one entry.
var Reduce = Pass{"reduce", makeReducible}

// Promote turns private memory into values.
var Promote = Pass{"promote", promote}

// Select turns short branches into selects.
var Select = Pass{"select", convertBranches}

// Early and then Late are the pipeline for a kernel as one work-item sees it.
// Early follows Tidy, and [Spread] may come between them.
var (
	Early = []Pass{
		Reduce,
		{"literals", readLiterals},
		Promote,
		Select,
		{"unroll", unrollAndPromote},
		Select,
		{"narrow", narrow},
		{"bounds", proveBounds},
		Hoist,
	}
	Late = []Pass{
		{"widen", widen},
		{"offsets", splitOffsets},
		{"forward", forwardMemory},
		Hoist,
		{"schedule", schedule},
	}
)

// Run applies the passes in order, and tidies after each that asks for it.
// Only verification fails.
func (c *Config) Run(f *ir.Func, passes ...Pass) error {
	for _, p := range passes {
		if p.Run(f, c) {
			if err := c.Check(f, p.Name+", before tidying"); err != nil {
				return err
			}
			simplify(f, c)
		}
		if err := c.Check(f, p.Name); err != nil {
			return err
		}
	}
	return nil
}

// Check dumps and verifies f after the named step, as far as c asks for it.
func (c *Config) Check(f *ir.Func, step string) error {
	if c.Dump != nil {
		if _, err := fmt.Fprintf(c.Dump, "after %s:\n%v\n", step, f); err != nil {
			return err
		}
	}
	if c.Verify {
		if err := f.Verify(); err != nil {
			return fmt.Errorf("after %s: %w", step, err)
		}
	}
	return nil
}
