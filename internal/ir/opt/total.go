package opt

import "github.com/cleat-go/cleat/internal/ir"

// A loop that has a counter runs a bounded number of times, so what it adds up is
// bounded too.
//
//	for (i = 0; i < 100; i++) if (a[i]) n++;   =>   n is at most 100

// total returns how far the phi of a loop's header can move from its start. It reads the
// ranges of the walk before, which are final.
func (k *ranges) total(phi *ir.Value) (Interval, bool) {
	const deepest = 6 // each loop goes through those within it again
	l := k.nest.Of(phi.Block)
	trips := Int32.Hi
	for _, p := range l.Header.Phis() {
		next, r := p.Args[1], k.assumed[p]
		if !p.Type.IsInt() || !next.HasImm(ir.OpAdd) || next.Args[0] != p || !r.Within(Int32) {
			continue
		}
		step := max(next.Args[1].Int(), -next.Args[1].Int())
		neverWraps := step > 0 && step < Int32.Hi && (Interval{r.Lo - step, r.Hi + step}).Within(Whole(p.Type))
		if neverWraps {
			trips = min(trips, (r.Hi-r.Lo)/step+1)
		}
	}
	if trips == Int32.Hi || l.Depth > deepest {
		return Interval{}, false
	}
	r, ok := k.change(phi.Args[1], phi, map[*ir.Value]Interval{phi: {}})
	return Interval{min(r.Lo, 0) * trips, max(r.Hi, 0) * trips}, ok
}

// change returns how much v differs from phi within an iteration, if that fits an I32.
func (k *ranges) change(v, phi *ir.Value, found map[*ir.Value]Interval) (r Interval, ok bool) {
	if r, ok := found[v]; ok {
		return r, r.Within(Int32)
	}
	found[v] = roomy
	plus := func(x *ir.Value, s Interval) {
		if !ok && s.Within(Int32) {
			r, ok = k.change(x, phi, found)
			r = Interval{r.Lo + s.Lo, r.Hi + s.Hi}
		}
	}
	switch l := k.nest.Of(phi.Block); {
	case !k.nest.Contains(l, v.Block) || v.Block == l.Header && v.Op == ir.OpPhi:
	case v.Op == ir.OpAdd:
		plus(v.Args[0], k.Range(v.Args[1]))
		plus(v.Args[1], k.Range(v.Args[0]))
	case k.startsLoop(v):
		if s, bounded := k.total(v); bounded {
			plus(v.Args[0], s)
		}
	case v.Op == ir.OpPhi || v.Op == ir.OpSelect:
		ok = true
		for _, x := range v.Args {
			if x.Type != ir.Bool {
				s, also := k.change(x, phi, found)
				r, ok = r.union(s), ok && also
			}
		}
	}
	if ok = ok && r.Within(Int32); ok {
		found[v] = r
	}
	return r, ok
}

// startsLoop reports whether v is a phi of a loop's header.
func (k *ranges) startsLoop(v *ir.Value) bool {
	l := k.nest.Of(v.Block)
	return v.Op == ir.OpPhi && l != nil && l.Header == v.Block
}
