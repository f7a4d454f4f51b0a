package spirv

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A module may import a built-in function where it could have used an
// instruction, and drivers link it to their own library. The name is either
// OpenCL C's, mangled, or an instruction's after __spirv_. It only selects among
// what we know, so the module's spelling never reaches the text.

// imported is a call of a function that the module does not define.
type imported struct {
	s      *scope
	symbol string
	name   string    // without the mangling
	callee *lib.Func // if it is one of OpenCL C's
	t      *types.Type
	args   []spv.ID
}

// spaceCasts are clang's names for to_global and its kin.
var spaceCasts = []string{"__to_global", "__to_local", "__to_private"}

func (s *scope) callImport(t *types.Type, symbol string, args []spv.ID) *value {
	name, params := demangle(symbol)
	c := &imported{s: s, symbol: symbol, name: name, t: t, args: args}
	instruction, isInstruction := strs.CutPrefix(name, "__spirv_")
	switch {
	case isInstruction:
		return c.asInstruction(instruction)
	case params != "":
		return c.overloaded(params)
	case len(args) == 0:
	case name == "printf":
		return s.printf(t, args)
	case lists.Contains(spaceCasts, name):
		return s.value(s.perform(t, spv.OpGenericCastToPtrExplicit, args[0]))
	case name == "__translate_sampler_initializer":
		const normalized, linear = 0x1, 0x20
		bits := c.literal(args[0])
		return s.sampler(t, []uint32{bits >> 1 & 7, bits & normalized, bits & linear / linear})
	}
	c.unknown()
	return nil
}

func (c *imported) unknown() {
	fail(unsupported("it calls %q, which the module does not define and which is no built-in function of this device "+
		"(without optimisation, clang leaves out a function that is inline but not static)", c.symbol))
}

func (c *imported) literal(id spv.ID) uint32 {
	n, ok := c.s.numbers[id]
	if !ok {
		fail(unsupported("it calls %q with a variable where a constant is needed", c.symbol))
	}
	return uint32(n)
}

// asInstruction takes a name such as ocl_fmax, BuiltInWorkDim or
// ConvertFToS_Rint_sat_rte, in which _R and the result's type may follow the
// instruction's name.
func (c *imported) asInstruction(spelling string) *value {
	name, suffix, _ := strings.Cut(spelling, "_")
	if name == "ocl" {
		name, suffix, _ = strings.Cut(spelling, "_R")
	}
	if which, ok := spv.KindBuiltIn.Value(strs.TrimPrefix(name, "BuiltIn")); ok {
		return c.asBuiltInVariable(which, suffix)
	}
	in, operands, err := spv.FromCall(name, c.args, c.literal)
	if err == nil {
		err = judge(operands)
	}
	if err != nil {
		fail(unsupported("it calls %q: %v", c.symbol, err))
	}

	saturates, rounding := c.modifiers(suffix)
	comparison := in.Op >= spv.OpAny && in.Op <= spv.OpFUnordGreaterThanEqual && in.Op != spv.OpSelect
	switch {
	case conversionOf(in.Op).valid:
		return c.s.convertAs(c.t, in, saturates, rounding)
	case saturates || rounding != "":
	case in.Op == spv.OpExtInst && name != "ExtInst":
		return c.s.standard(c.t, in.Args[1], in.Args[2:])
	case comparison && c.t.Kind == types.Vector && c.t.Lane() != types.Bool:
		// Compilers disagree on whether true is then 1 or -1.
	case in.Op == spv.OpPhi || in.Op == spv.OpExtInst:
	case ruleFor(in.Op) != nil:
		id := c.s.perform(c.t, in.Op, in.Args...)
		return c.s.values[id]
	}
	c.unknown()
	return nil
}

// modifiers reads what follows an instruction's name. The result's type, and the
// space in GenericCastToPtrExplicit_ToLocal, repeat what the module says.
func (c *imported) modifiers(suffix string) (saturates bool, rounding string) {
	for i, word := range strings.Split(suffix, "_") {
		switch {
		case word == "sat":
			saturates = true
		case lists.Contains(roundings[:], "_"+word):
			rounding = "_" + word
		case i == 0 && (word == "" || c.namesResult(word)):
		default:
			c.unknown()
		}
	}
	return saturates, rounding
}

func (c *imported) namesResult(word string) bool {
	return strs.HasPrefix(word, "R") || strs.HasPrefix(word, "To") || strs.Contains(c.name, "_R"+word)
}

// asBuiltInVariable takes the dimension from an argument, or from a suffix x, y or z.
func (c *imported) asBuiltInVariable(which uint32, suffix string) *value {
	args := c.args
	if axis := slices.Index([]string{"x", "y", "z"}, suffix); axis >= 0 {
		args = append(slices.Clone(args), c.s.word(uint32(axis)))
	} else if suffix != "" {
		c.unknown()
	}
	query := c.s.workItemQuery(which)
	if !c.t.Kind.IsInteger() || len(args) != strings.Count(query, "$") {
		c.unknown()
	}
	return result(c.t, c.s.fill(strings.ReplaceAll(query, "$", "$0"), args))
}

// freshID returns an ID that the module cannot have.
func (t *translator) freshID() spv.ID {
	t.fresh++
	return spv.MaxID + t.fresh
}

// hold gives a value an ID, so that it can be an operand.
func (s *scope) hold(v *value) spv.ID {
	id := s.freshID()
	s.values[id] = v
	return id
}

// word returns the ID of a 32-bit constant.
func (s *scope) word(n uint32) spv.ID {
	id := s.hold(number(numberType(types.UInt, 1), uint64(n)))
	s.numbers[id] = uint64(n)
	return id
}

// perform translates an instruction that the module does not have, and returns
// its result.
func (s *scope) perform(t *types.Type, op spv.Op, args ...uint32) spv.ID {
	in := &spv.Instruction{Op: op, Result: s.freshID(), Args: args}
	s.apply(t, in)
	return in.Result
}
