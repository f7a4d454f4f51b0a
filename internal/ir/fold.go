package ir

// fold returns something simpler that equals the pure value v, or nil. It may
// reorder v's arguments.
func (b *Builder) fold(v *Value) *Value {
	var bits [3]uint64
	for i, a := range v.Args {
		if v.Op == OpExtract && a.Op == OpInvalid {
			return a.Args[v.Aux]
		}
		if !a.IsConst() {
			return nil
		}
		bits[i] = a.Aux
	}
	if eval := v.Eval(); eval != nil {
		return b.Func.Const(v.Type, eval(bits[0], bits[1], bits[2]))
	}
	return nil
}
