package spirv

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Each result becomes a C variable that is set once, and each branch a goto.
// Blocks are written in reverse postorder, since modules do not always keep
// the rule that a block follows those that dominate it.

const maxCallDepth = 256

// variant is a function as some kernels need it.
type variant struct {
	id    spv.ID
	exact bool
}

// routine is a translated variant.
type routine struct {
	name  string   // empty until it is written
	needs []spv.ID // the kernel's variables, which follow its parameters
	err   error

	subGroups bool // it, or a function that it calls, uses them
}

// scope is the translation of a function or of a constant.
type scope struct {
	*translator
	exact     bool
	unfused   bool // some result has NoContraction
	subGroups bool
	result    *types.Type
	index     int // of the current instruction
	out       bytes.Buffer
	values    map[spv.ID]*value
	needs     map[spv.ID]bool
	block     spv.ID
	// moves lists, for each edge, the phis at its end and what each is given.
	moves map[[2]spv.ID][][2]spv.ID
}

func (t *translator) routine(v variant) *routine {
	r := t.routines[v]
	if r == nil {
		r = &routine{}
		t.routines[v] = r
		t.depth++
		r.err = t.attempt(func() { t.writeRoutine(v, r) })
		t.depth--
	}
	if r.err != nil {
		fail(r.err)
	} else if r.name == "" {
		fail(unsupported("the function %s is recursive", t.nameOf(v.id)))
	}
	return r
}

// nameOf returns a name for messages.
func (m *Module) nameOf(id spv.ID) string { return cmp.Or(m.names[id], "%"+strconv.Itoa(int(id))) }

func (t *translator) writeRoutine(v variant, r *routine) {
	f := t.functions[v.id]
	switch name, _ := t.imports(v.id); {
	case f == nil:
		damaged("%%%d is called, but is no function", v.id)
	case f.blocks == nil:
		fail(unsupported("the module does not define %q", name))
	case t.depth > maxCallDepth:
		fail(unsupported("its calls exceed the limit of %d levels of nesting", maxCallDepth))
	}
	s := &scope{translator: t, exact: v.exact, index: f.def, values: map[spv.ID]*value{}, needs: map[spv.ID]bool{}, moves: map[[2]spv.ID][][2]spv.ID{}}
	t.permit(f.def)
	s.result = t.usable(t.at(f.def).Type)
	var params []string
	for _, i := range f.params {
		t.permit(i)
		id, typ := t.at(i).Result, t.usable(t.at(i).Type)
		s.values[id], params = &value{typ: typ, text: local(id), id: id}, append(params, typ.Name+" "+local(id))
	}
	s.blocks(f)
	r.needs, r.subGroups = inOrder(s.needs), s.subGroups
	for _, id := range r.needs {
		lists.Push(&params, t.constants[id].typ.Name+" "+global(id))
	}
	name, contract := "f"+strconv.Itoa(int(v.id))+"_", "ON"
	if v.exact {
		name += "exact"
	}
	if v.exact || s.unfused { // some drivers fuse across statements
		contract = "OFF"
	}
	t.write(&t.body, "#pragma OPENCL FP_CONTRACT %s\n%sstatic %s %s(%s) {",
		contract, t.line(f.def), s.result.Name, name, cmp.Or(list(params), "void"))
	t.body.WriteString(s.out.String() + "}\n")
	r.name = name
}

func (s *scope) blocks(f *function) {
	order := s.order(f)
	for _, b := range order {
		for s.index = b.label; s.index < b.end; s.index++ {
			if phi := s.at(s.index); phi.Op == spv.OpPhi {
				s.declarePhi(phi, s.at(b.label).Result)
			}
		}
	}
	for _, b := range order {
		s.block = s.at(b.label).Result
		s.write(&s.out, "b%d:;", s.block)
		for s.index = b.label + 1; s.index < b.end; s.index++ {
			s.instruction(s.at(s.index))
		}
	}
}

// declarePhi declares the variable that the phi's predecessors set. The phi
// copies it, so that they can set it before they know where they go.
func (s *scope) declarePhi(phi *spv.Instruction, block spv.ID) {
	typ := s.usable(phi.Type)
	if isOpaque(typ) {
		failChoice()
	}
	s.statement("%s p%d = %s", typ.Name, phi.Result, zero(typ).initializer())
	for pair := range slices.Chunk(phi.Args, 2) {
		edge := [2]spv.ID{pair[1], block}
		s.moves[edge] = append(s.moves[edge], [2]spv.ID{phi.Result, pair[0]})
	}
}

func failChoice() {
	lacks("choosing among images or samplers at run time")
}

// targets returns the labels that a terminator names, and a switch's cases. A
// branch on a constant has one, so that what it skips need not be translatable.
func (s *scope) targets(in *spv.Instruction) (labels []spv.ID, cases []uint64) {
	switch in.Op {
	case spv.OpBranch:
		return in.Args, nil
	case spv.OpBranchConditional:
		if truth, known := s.numbers[in.Args[0]]; known {
			return []spv.ID{in.Args[2-truth&1]}, nil
		}
		return in.Args[1:3], nil
	case spv.OpSwitch:
		selector := s.usable(s.def(in.Args[0]).Type)
		words := int(selector.Size()+3) / 4
		if !selector.Kind.IsInteger() || (len(in.Args)-2)%(words+1) != 0 {
			damaged("a switch is not on an integer")
		}
		labels = []spv.ID{in.Args[1]}
		for c := range slices.Chunk(in.Args[2:], words+1) {
			labels, cases = append(labels, c[words]), append(cases, unsigned(selector.Kind, spv.Bits(c[:words])))
		}
		if n, known := s.numbers[in.Args[0]]; known {
			return []spv.ID{labels[1+slices.Index(cases, n)]}, nil
		}
	}
	return labels, cases
}

// order returns the reachable blocks in reverse postorder.
func (s *scope) order(f *function) []*block {
	labelled := map[spv.ID]*block{}
	for _, b := range f.blocks {
		labelled[s.at(b.label).Result] = b
	}
	return spv.OrderBlocks(f.blocks[0], func(b *block) (next []*block) {
		labels, _ := s.targets(s.at(b.end - 1))
		for _, label := range labels {
			if labelled[label] == nil {
				damaged("a branch goes to %%%d, which is no block of its function", label)
			}
			next = append(next, labelled[label])
		}
		return next
	})
}

func (s *scope) instruction(in *spv.Instruction) {
	s.permit(s.index)
	typ := types.Scalar(types.Void)
	if in.Type != 0 {
		typ = s.usable(in.Type)
	}
	s.unfused = s.unfused || s.has(in.Result, spv.DecorationNoContraction)
	s.apply(typ, in)
}

// apply writes an instruction whose result has the type typ.
func (s *scope) apply(typ *types.Type, in *spv.Instruction) {
	var v *value
	switch rule := ruleFor(in.Op); {
	case rule != nil:
		v = rule(s, typ, in)
	case in.Op == spv.OpFunctionCall:
		v = s.call(typ, in)
	case in.Op == spv.OpVariable:
		s.variable(typ, in)
	case in.Op >= spv.OpBranch && in.Op <= spv.OpUnreachable:
		s.terminate(in)
	default:
		lacks("%v", in.Op)
	}
	if v != nil {
		s.bind(in.Result, typ, *v)
	}
}

// bind makes v, which may be a pointer in a specific space, the result id.
func (s *scope) bind(id spv.ID, typ *types.Type, v value) {
	switch {
	case typ.Kind == types.Void:
		s.statement("%s", v.text)
		return
	case !isOpaque(v.typ) && v.text != local(id):
		s.statement("%s %s = %s", v.typ.Name, local(id), v.text)
		v.text, v.init, v.needs = local(id), "", nil
	}
	v.id = id
	s.values[id] = s.asDeclared(typ, &v)
}

func (s *scope) statement(format string, args ...any) {
	if s.values == nil {
		lacks("%v in a constant", spv.Op(s.at(s.index).Args[0]))
	}
	s.write(&s.out, "%s\t%s;", s.line(s.index), fmt.Sprintf(format, args...))
}

// lookUp returns the value of id.
func (s *scope) lookUp(id spv.ID) *value {
	v := cmp.Or(s.values[id], s.constants[id])
	if v == nil {
		damaged("line %d uses %%%d, which has no value there", spv.Line(s.index), id)
	} else if v.err != nil {
		fail(v.err)
	}
	s.subGroups = s.subGroups || v.subGroups
	s.spend(len(v.text)/4 + len(v.needs))
	return v
}

// value is lookUp for a value whose text is used.
//
//go:noinline
func (s *scope) value(id spv.ID) *value {
	v := s.lookUp(id)
	for _, need := range v.needs {
		s.needs[need] = true
	}
	return v
}

func (s *scope) terminate(in *spv.Instruction) {
	labels, cases := s.targets(in)
	for _, label := range labels {
		edge := [2]spv.ID{s.block, label}
		for _, move := range s.moves[edge] {
			s.statement("p%d = %s", move[0], retyped(s.typeOf(s.def(move[0]).Type), s.value(move[1])).text)
		}
		delete(s.moves, edge)
	}
	if len(labels) == 1 {
		s.statement("goto b%d", labels[0])
		return
	}
	switch in.Op {
	case spv.OpBranchConditional:
		s.statement("if (%s) goto b%d", s.value(in.Args[0]).text, labels[0])
		s.statement("goto b%d", labels[1])
	case spv.OpSwitch:
		var arms bytes.Buffer
		for i, c := range cases {
			fmt.Fprintf(&arms, "case %du: goto b%d; ", c, labels[i+1])
		}
		s.statement("switch (%s) { %s} goto b%d", s.value(in.Args[0]).text, arms.String(), labels[0])
	case spv.OpReturnValue:
		s.statement("return %s", retyped(s.result, s.value(in.Args[0])).text)
	default:
		if s.result.Kind == types.Void {
			s.statement("return")
		} else { // it cannot be reached
			s.statement("return %s", zero(s.result).text)
		}
	}
}

func (s *scope) call(typ *types.Type, in *spv.Instruction) *value {
	if f := s.functions[in.Args[0]]; f != nil && f.blocks == nil {
		s.permit(f.def)
		symbol, _ := s.imports(in.Args[0])
		return s.callImport(typ, symbol, in.Args[1:])
	}
	r := s.routine(variant{in.Args[0], s.exact})
	s.subGroups = s.subGroups || r.subGroups
	params := s.functions[in.Args[0]].params
	if len(params) != len(in.Args)-1 {
		damaged("line %d calls a function with the wrong number of arguments", spv.Line(s.index))
	}

	// A ByVal argument is a pointer to a copy.
	var args []string
	for i, id := range in.Args[1:] {
		arg, param := s.value(id), s.at(params[i]).Result
		if !s.hasAttribute(param, spv.FunctionParameterAttributeByVal) {
			lists.Push(&args, retyped(s.typeOf(s.at(params[i]).Type), arg).text)
			continue
		}
		elem, name := s.pointer(id).typ.Elem, fmt.Sprintf("c%d_%d", in.Result, i)
		s.statement("%s %s%s", elem.Name, name, s.aligned(param, elem))
		place := written(s.pointerTo(elem, lang.Private), "(&"+name+")")
		s.statement("%s", s.copyBytes(place, s.pointer(id), elem.Size(), elem.Align(), ""))
		lists.Push(&args, s.asDeclared(arg.typ, place).text)
	}
	for _, id := range r.needs {
		s.needs[id], args = true, append(args, global(id))
	}
	return written(typ, r.name+"("+list(args)+")")
}

// inOrder lists a set. It sorts ints, since a sort for one more type is large.
func inOrder(set map[spv.ID]bool) (ids []spv.ID) {
	var numbers []int
	for id := range set {
		lists.Push(&numbers, int(id))
	}
	lists.SortInts(numbers)
	for _, n := range numbers {
		ids = append(ids, spv.ID(n))
	}
	return ids
}
