package ir

import (
	"bytes"
	"fmt"
	"math"
)

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// String returns the name of v or, if it is in no block, what it is.
func (v *Value) String() string {
	switch {
	case v.Block != nil:
		return fmt.Sprintf("v%d", v.ID)
	case v.Op != OpConst:
		return fmt.Sprintf("%v.%d:%v", v.Op, int64(v.Aux), v.Type)
	case v.Type.IsFloat() && !math.IsNaN(v.Float()):
		return fmt.Sprintf("%v:%v", v.Float(), v.Type)
	case v.Type.IsFloat():
		return fmt.Sprintf("const.%d:%v", int64(v.Aux), v.Type)
	}
	return fmt.Sprintf("%d:%v", v.Int(), v.Type)
}

// String returns the names of the flags, each after a space.
//
//go:noinline
func (f Flags) String() (text string) {
	for i, name := range [...]string{"nowrap", "volatile", "atomic", "inbounds", "copy", "stream", "unsigned", "shared"} {
		if f>>i&1 != 0 {
			text += " " + name
		}
	}
	return text
}

// Long returns the definition of v.
func (v *Value) Long() string {
	var s bytes.Buffer
	if v.Type != Void {
		fmt.Fprintf(&s, "%v:%v = ", v, v.Type)
	}
	s.WriteString(v.Op.String())
	switch {
	case v.Op.HasCell():
		fmt.Fprintf(&s, ".%v", v.Cell())
	case v.Op == OpMath:
		fmt.Fprintf(&s, ".%v.%v", v.Math().Function, v.Math().Accuracy)
	case v.Aux != 0 || len(v.Args) == 0 && v.Type != Void:
		fmt.Fprintf(&s, ".%d", int64(v.Aux))
	}
	for _, a := range v.Args {
		fmt.Fprintf(&s, " %v", a)
	}
	if v.Pair != 0 {
		fmt.Fprintf(&s, " pair.%d", v.Pair)
	}
	if v.Promise != 0 {
		s.WriteString(" " + v.PromiseText())
	}
	return s.String() + v.Flags.String()
}

// HasCell reports whether the Aux of op is just a [Cell].
func (op Op) HasCell() bool { return op == OpLoad || op == OpStore || op == OpRead || op == OpWrite }

// Listing returns f as text, which package irtext reads. A String method would be
// linked into every program.
func (f *Func) Listing() string {
	var s bytes.Buffer
	fmt.Fprintf(&s, "kernel %s lanes %d step %d\n", f.Name, f.Lanes, f.InStep)
	for i, r := range f.Regions[1:] {
		fmt.Fprintf(&s, "region %d: %v %v size %d align %d pinned %v init 0x%x %q\n", i+1, r.Space, r.Origin, r.Size, r.Align, r.Pinned, r.Init, r.Name)
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "%v:", b)
		if len(b.Preds) > 0 { // in the order of the phis' arguments
			fmt.Fprintf(&s, " from %v", b.Preds)
		}
		if b.Cold {
			s.WriteString(" cold")
		}
		for _, v := range b.Values {
			s.WriteString("\n\t" + v.Long())
		}
		switch len(b.Succs) {
		case 0:
			s.WriteString("\n\treturn\n")
		case 1:
			fmt.Fprintf(&s, "\n\tjump %v\n", b.Succs[0])
		default:
			fmt.Fprintf(&s, "\n\tif %v %v %v\n", b.Cond, b.Succs[0], b.Succs[1])
		}
	}
	return s.String()
}
