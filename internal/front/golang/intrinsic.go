package golang

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// An intrinsic stands for a library's function, whose body is not read. Its arguments are
// stable, and start with any receiver.
type intrinsic func(k *kernel, results *types.Tuple, args []value) []value

// intrinsics are by "path.Name" or "path.Type.Method". Each family's file adds its own.
var intrinsics = map[string]intrinsic{}

func intrinsicName(fn *types.Func) string {
	name := fn.Pkg().Path() + "."
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := baseType(recv.Type()).(*types.Named); ok {
			name += named.Obj().Name() + "."
		}
	}
	return name + fn.Name()
}

// formula returns an intrinsic whose result is a C expression, in which $1, $2 and $3
// stand for the arguments.
func formula(text string) intrinsic {
	return func(k *kernel, results *types.Tuple, args []value) []value {
		c := text
		for i, a := range args {
			c = strings.ReplaceAll(c, fmt.Sprint("$", i+1), a.c)
		}
		t := results.At(0).Type()
		return []value{expression(t, "(("+k.ctype(t)+")("+c+"))")}
	}
}

func init() {
	for method, c := range map[string]string{
		"Global": "get_global_id", "Local": "get_local_id", "Group": "get_group_id",
		"GlobalSize": "get_global_size", "LocalSize": "get_local_size", "Groups": "get_num_groups",
	} {
		intrinsics[kernPath+".Item."+method] = gridQuery(c, strings.HasSuffix(c, "_id"))
	}
	intrinsics[kernPath+".Item.Barrier"] = func(k *kernel, _ *types.Tuple, _ []value) []value {
		k.barrier()
		return nil
	}
	intrinsics[kernPath+".Shared"] = shared
	intrinsics[kernPath+".HalfOf"] = formula("go_to_half($1)")
	intrinsics[kernPath+".Half.Float32"] = formula("go_from_half($1)")
}

// gridQuery does not rely on a driver for the dimensions that no grid has.
func gridQuery(function string, isIndex bool) intrinsic {
	beyond := intValue(1)
	if isIndex {
		beyond = intValue(0)
	}
	return func(_ *kernel, _ *types.Tuple, args []value) []value {
		switch dim, known := args[1].int(); {
		case !known:
			return []value{expression(intType, fmt.Sprintf("((ulong)%s < 3 ? (long)%s((uint)%[1]s) : %[3]s)", args[1].c, function, beyond.c))}
		case 0 <= dim && dim < 3:
			return []value{expression(intType, fmt.Sprintf("((long)%s(%d))", function, dim))}
		}
		return []value{beyond}
	}
}

func shared(k *kernel, results *types.Tuple, _ []value) []value {
	pointer := results.At(0).Type()
	t := elemOf(pointer)
	if !k.isPlain(t) {
		return []value{k.refused(pointer, "the group's memory cannot have the type %s, which holds pointers or is empty; keep indices in it", k.typeName(t))}
	}
	c := k.declare("shared", lang.Local.String()+" "+k.ctype(t)).Name
	k.locals = append(k.locals, groupMemory{"&" + c, "1", t})
	k.memories[c] = k.newMemory("a kern.Shared", local)
	return []value{k.address(placeOf(value{typ: t, c: c, home: k.memories[c]}), pointer)}
}
