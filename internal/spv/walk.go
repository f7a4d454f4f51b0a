package spv

import (
	"errors"
	"math"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// Operand is one operand of an instruction, other than its type and result.
type Operand struct {
	Kind  Kind
	Words []uint32

	name   string  // of an enumerant or a nested instruction
	number numeric // of a number whose type decides its form
}

// numeric describes a scalar type.
type numeric struct {
	bits          uint32
	float, signed bool
}

// walker knows what the lengths of some operands depend on.
type walker struct {
	numbers  map[ID]numeric // by the ID of a type, or of a value that has it
	imported map[ID]bool
	std      map[ID]bool     // imports of OpenCL.std
	literal  func(ID) uint32 // if set, each operand starts as an ID; see [FromCall]

	in       *Instruction
	words    []uint32
	operands []Operand
}

// Walk calls visit for each instruction with its operands, which are valid
// until it returns. An instruction that does not fit the grammar is an error.
// What the grammar lacks is given as literals, one for each word.
func (b *Binary) Walk(visit func(index int, operands []Operand) error) error {
	w := walker{numbers: map[ID]numeric{}, imported: map[ID]bool{}, std: map[ID]bool{}}
	for i := range b.Instructions {
		in := &b.Instructions[i]
		w.in, w.words, w.operands = in, in.Args, w.operands[:0]
		if err := w.whole(instructions.find(uint32(in.Op))); err != nil {
			return errs.Errorf("the module is damaged: the %v on line %d %w", in.Op, Line(i), err)
		}
		w.remember(in)
		if err := visit(i, w.operands); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) remember(in *Instruction) {
	switch in.Op {
	case OpTypeInt:
		w.numbers[in.Result] = numeric{bits: in.Args[0], signed: in.Args[1] != 0}
	case OpTypeFloat:
		w.numbers[in.Result] = numeric{bits: in.Args[0], float: true}
	case OpExtInstImport:
		name, _ := CutString(in.Args)
		w.imported[in.Result], w.std[in.Result] = true, name == OpenCLStd
	default:
		if n, ok := w.numbers[in.Type]; ok {
			w.numbers[in.Result] = n
		}
	}
}

// whole reads all the operands of an instruction.
func (w *walker) whole(e entry, known bool) error {
	err := w.entry(e, known)
	if err == nil && len(w.words) > 0 {
		return errors.New("has too many operands")
	}
	return err
}

// entry reads the operands that follow an opcode or an enumerant.
func (w *walker) entry(e entry, known bool) error {
	if !known {
		e.operands = []Kind{KindLiteralInteger | repeated}
	}
	for _, k := range e.operands {
		if k == KindIdResult || k == KindIdResultType {
			continue
		}
		for more := len(w.words) > 0 || k < optional; more; more = k&repeated != 0 && len(w.words) > 0 {
			if err := w.operand(k &^ (optional | repeated)); err != nil {
				return err
			}
		}
	}
	return nil
}

//go:noinline
func (w *walker) take(o Operand, n int) error {
	if n == 0 || n > len(w.words) {
		return errors.New("has too few operands")
	}
	o.Words, w.words = w.words[:n], w.words[n:]
	w.operands = append(w.operands, o)
	return nil
}

var pairs = [...][]Kind{
	KindPairIdRefIdRef:          {KindIdRef, KindIdRef},
	KindPairIdRefLiteralInteger: {KindIdRef, KindLiteralInteger},
	KindPairLiteralIntegerIdRef: {KindLiteralContextDependentNumber, KindIdRef},
}

func (w *walker) operand(k Kind) error {
	o := Operand{Kind: k}
	category := kinds[k].category
	if w.literal != nil && len(w.words) > 0 && category != categoryId && category != categoryComposite {
		w.words[0] = w.literal(w.words[0])
	}
	switch {
	case len(w.words) == 0:
	case category == categoryComposite:
		return w.entry(entry{operands: pairs[k]}, true)
	case category == categoryBitEnum:
		return w.mask(k)
	case category == categoryValueEnum:
		return w.named(o, kinds[k].values)
	case k == KindLiteralString:
		return w.take(o, stringWords(w.words))
	case k == KindLiteralSpecConstantOpInteger && (w.words[0] > math.MaxUint16 || Op(w.words[0]) == OpSpecConstantOp):
		return errors.New("has no valid operation")
	case k == KindLiteralExtInstInteger && w.in.Op == OpExtInst && !w.imported[w.in.Args[0]]:
		return errors.New("is from a set that has not been imported")
	case k == KindLiteralSpecConstantOpInteger:
		return w.named(o, instructions)
	case k == KindLiteralExtInstInteger && w.in.Op == OpExtInst && w.std[w.in.Args[0]]:
		return w.named(o, openCLStd)
	case k == KindLiteralExtInstInteger: // other sets mix IDs and literals
		return errs.Join(w.take(o, 1), w.entry(entry{}, false))
	case k == KindLiteralContextDependentNumber:
		of := w.in.Type
		if w.in.Op == OpSwitch {
			of = w.in.Args[0]
		}
		o.number = w.numbers[of]
		return w.take(o, max(int((uint64(o.number.bits)+31)/32), 1))
	}
	return w.take(o, 1)
}

// named reads a word that is in a table, and the operands that it brings.
func (w *walker) named(o Operand, t table) error {
	e, known := t.find(w.words[0])
	o.name = e.name
	_ = w.take(o, 1) // the word is there
	if !known && o.Kind != KindDecoration && o.Kind != KindExecutionMode && kinds[o.Kind].category == categoryValueEnum {
		return nil
	}
	return w.entry(e, known)
}

// mask reads a set of flags, and the operands of each in turn.
func (w *walker) mask(k Kind) error {
	flags := w.words[0]
	_ = w.take(Operand{Kind: k}, 1) // the word is there
	for ; flags != 0; flags &= flags - 1 {
		if err := w.entry(kinds[k].values.find(flags & -flags)); err != nil {
			return err
		}
	}
	return nil
}
