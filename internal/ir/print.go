package ir

import (
	"fmt"
	"strings"
)

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// String returns the name of v, or its value if it is a constant.
func (v *Value) String() string {
	switch {
	case v.Op == OpUndef:
		return "undef"
	case v.Op != OpConst && v.Block == nil:
		return fmt.Sprintf("%v.%d", v.Op, int32(v.Aux))
	case v.Op != OpConst:
		return fmt.Sprintf("v%d", v.ID)
	case v.Type.IsFloat():
		return fmt.Sprintf("%v:%v", v.Float(), v.Type)
	}
	return fmt.Sprintf("%d:%v", v.Int(), v.Type)
}

var flagNames = []string{"nowrap", "volatile", "atomic", "inbounds", "copy", "stream", "unsigned"}

// Long returns the definition of v.
func (v *Value) Long() string {
	var s strings.Builder
	if v.Type != Void {
		fmt.Fprintf(&s, "%v:%v = ", v, v.Type)
	}
	s.WriteString(v.Op.String())
	switch {
	case v.Op == OpLoad || v.Op == OpStore || v.Op == OpRead || v.Op == OpWrite:
		fmt.Fprintf(&s, ".%v", v.Cell())
	case v.Aux != 0 || len(v.Args) == 0 && v.Type != Void:
		fmt.Fprintf(&s, ".%d", v.Aux)
	}
	for _, a := range v.Args {
		fmt.Fprintf(&s, " %v", a)
	}
	for i, name := range flagNames {
		if v.Flags>>i&1 != 0 {
			s.WriteString(" " + name)
		}
	}
	return s.String()
}

// String returns a listing of f.
func (f *Func) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "kernel %s\n", f.Name)
	for i, r := range f.Regions[1:] {
		fmt.Fprintf(&s, "region %d: %v %s", i+1, r.Space, r.Name)
		if r.Size > 0 {
			fmt.Fprintf(&s, ", %d bytes", r.Size)
		}
		s.WriteByte('\n')
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "%v:", b)
		if len(b.Preds) > 0 {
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
