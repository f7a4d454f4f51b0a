package ir

// Mark notes that the statement at the builder's position starts, for an engine
// that measures coverage. To any other engine the mark is a fence.
func (b *Builder) Mark() { b.Emit(OpFence, Void, 1) }

// IsMark reports whether v came from [Builder.Mark].
func (v *Value) IsMark() bool { return v.Op == OpFence && v.Aux == 1 }
