// Package opt holds the passes that improve a function without regard to the
// machine. They keep its results and whether it faults; if it has several
// faults, which one is met first may change, except among checks.
//
// The examples in comments are in C, which is shorter than the IR. Those in the
// tests are in IR.
package opt

import "github.com/cleat-go/cleat/internal/ir"

// Config steers the passes.
type Config struct {
	Aliased bool // arguments in global memory may overlap
	Lenient bool // an access out of bounds is no fault
	Scalar  bool // the work-items will run one at a time
	// Small, if set, reports whether a region is shorter than 2^31 - 2^21 bytes.
	Small func(region int) bool
	// After, if set, is shown the function after each step, to verify or print it.
	After func(step string, f *ir.Func)
}

// Pass is a named step of a pipeline.
type Pass struct {
	Name string
	// Run reports whether it changed the function enough to need tidying.
	Run func(*ir.Func, *Config) bool
}

// The passes that other pipelines use too.
var (
	Tidy    = Pass{"simplify", simplify}
	Reduce  = Pass{"reduce", makeReducible}
	Promote = Pass{"promote", promote}
	Select  = Pass{"select", convertBranches}
	Hoist   = Pass{"hoist", hoist}
)

// Early and then Late are the pipeline for a kernel as one work-item sees it.
// Early follows Tidy, and [Spread] may come between them.
var (
	Early = []Pass{
		Reduce, // the rest know only natural loops
		{"literals", readLiterals},
		Promote,
		Select, // so that loops are smaller when they are measured
		{"swaps", fixRegions},
		withChecks("thread", thread),
		withChecks("sink", sinkStores),
		withChecks("rotate", rotate),
		{"unroll", unrollAndPromote},
		Select,
		withChecks("prove", prove),
		{"narrow", narrow},
		{"bounds", proveBounds},
		Hoist,
		withChecks("peel", peel),
	}
	Late = []Pass{
		{"widen", widen},
		{"offsets", splitOffsets},
		{"forward", forwardMemory}, // after offsets, which shows that neighbours differ
		Hoist,
		{"relay", relay},
		{"chase", carryLoads},
		{"moves", findMoves},
		{"schedule", schedule},
	}
)

// withChecks returns a pass for the kernels that come from Go. Those in C have their
// tests at the ends of loops and their indices in 32 bits, and would only wait for it.
func withChecks(name string, run func(*ir.Func, *Config) bool) Pass {
	return Pass{name, func(f *ir.Func, c *Config) bool { return len(f.Sites) > 0 && run(f, c) }}
}

// Run applies the passes in order, and tidies after each that asks for it.
func (c *Config) Run(f *ir.Func, passes ...Pass) {
	for _, p := range passes {
		untidy := p.Run(f, c)
		c.Done(p.Name, f)
		if untidy {
			c.Run(f, Tidy)
		}
	}
}

// Done reports the end of a step to c.After.
func (c *Config) Done(step string, f *ir.Func) {
	if c.After != nil {
		c.After(step, f)
	}
}
