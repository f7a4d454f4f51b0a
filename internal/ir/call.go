package ir

// NewCallee adds to the kernel f a function for it to call, and returns that with its number.
func (f *Func) NewCallee(name string) (*Func, uint64) {
	g := &Func{Name: name, Params: f.Params, GroupSize: f.GroupSize, Locate: f.Locate, Called: true}
	g.NewBlock()
	f.Callees = append(f.Callees, g)
	return g, uint64(len(f.Callees) - 1)
}

// Funcs returns the kernel f, and then its callees.
//
//go:noinline
func (f *Func) Funcs() []*Func { return append([]*Func{f}, f.Callees...) }

// Within runs work, which builds or changes g: the kernel f, or a callee of it. What
// that adds to the regions is added to the kernel's.
//
//go:noinline
func (f *Func) Within(g *Func, work func()) {
	g.Regions = f.Regions
	work()
	f.Regions = g.Regions
}

// ShareRegions lets the callees of f see all the regions that it has now.
func (f *Func) ShareRegions() {
	for _, g := range f.Callees {
		g.Regions = f.Regions
	}
}

// Call calls the callee with the given number, and returns its results.
func (b *Builder) Call(callee uint64, args []*Value, results []Type) []*Value {
	b.Emit(OpCall, Void, callee, args...)
	out := make([]*Value, len(results))
	for i, t := range results {
		out[i] = b.Emit(OpResult, t, uint64(i))
	}
	return out
}
