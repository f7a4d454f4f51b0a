package ir

// Pitch returns nil, or the I64 that an OpReadRows or OpWriteRows has as its last
// argument to say how many bytes apart its rows are. Their Stride is then only a guess.
//
//go:noinline
func (v *Value) Pitch() *Value {
	switch {
	case v.Op == OpReadRows && len(v.Args) == 2 && !v.Rows().Indexed,
		v.Op == OpWriteRows && len(v.Args) == v.Rows().Count+2:
		return v.Last()
	}
	return nil
}
