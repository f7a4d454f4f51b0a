// Package irtext reads the printed form of a function, so that a pass can be
// tested on a few lines of IR. Only tests import it.
//
//	kernel k
//	region 1: global argument "a"
//	entry:
//		id:i64 = globalid.0
//		at:i64 = shl id 2:i64
//		x:i32 = load.b32 1:region at volatile
//		big:bool = lts 9:i32 x
//		if big clear done
//	clear: cold
//		store.b32 1:region at 0:i32
//		jump done
//	done: from [entry clear]
//		return
//
// It reads all that [ir.Func.String] writes. Values and blocks may also have any
// name, and // starts a comment. The line of the kernel, the properties of a region,
// a last return, and the predecessors of a block without phis may be left out.
package irtext

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// Parse returns the function in text, once it has passed [ir.Func.Verify]. Its
// parameters are made up from the arguments that it uses.
func Parse(text string) (*ir.Func, error) {
	p := &parser{f: ir.NewFunc("k"), values: map[string]*ir.Value{}, blocks: map[string]*ir.Block{}, orders: map[*ir.Block][]*ir.Block{}}
	p.f.Blocks = nil
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		p.number = i
		p.line(line)
	}
	// A line may name a value or a block that comes later, so names are looked up last.
	for _, l := range p.later {
		p.number = l.line
		l.do()
	}
	for b, order := range p.orders {
		slices.SortStableFunc(b.Preds, func(x, y *ir.Block) int { return slices.Index(order, x) - slices.Index(order, y) })
	}
	switch {
	case p.err != nil:
		return nil, fmt.Errorf("line %d, %q: %w", p.errLine+1, strings.TrimSpace(lines[p.errLine]), p.err)
	case len(p.f.Blocks) == 0:
		return nil, fmt.Errorf("%s has no block", p.f.Name)
	}
	return p.f, p.f.Verify()
}

type parser struct {
	f      *ir.Func
	block  *ir.Block
	values map[string]*ir.Value
	blocks map[string]*ir.Block
	orders map[*ir.Block][]*ir.Block // of predecessors, where they are given
	later  []lookup

	number, errLine int
	err             error // the first
}

type lookup struct {
	line int
	do   func()
}

func (p *parser) atEnd(do func()) { p.later = append(p.later, lookup{p.number, do}) }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.errLine = fmt.Errorf(format, args...), p.number
	}
}

func (p *parser) line(text string) {
	text, name, quoted := strings.Cut(text, `"`) // only a region has a name, at the end
	text, _, commented := strings.Cut(text, "//")
	hasName := quoted && !commented
	words := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(text))
	switch {
	case len(words) == 0:
	case words[0] == "kernel" && len(words) > 1:
		p.f.Name = words[1]
		p.f.Lanes, p.f.InStep = int(p.integer(after(words[2:], "lanes", "0"))), int(p.integer(after(words[2:], "step", "0")))
	case words[0] == "region" && len(words) > 3 && hasName:
		p.region(words, `"`+name)
	case strings.HasSuffix(words[0], ":"):
		p.label(words)
	case p.block == nil:
		p.fail("it is in no block")
	case words[0] == "return":
	case words[0] == "jump" && len(words) == 2, words[0] == "if" && len(words) == 4:
		p.branch(words[1:])
	default:
		p.value(words)
	}
}

// after returns the word that follows key, or else the default.
func after(words []string, key, otherwise string) string {
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return otherwise
}

func (p *parser) integer(text string) int64 {
	n, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		p.fail("%q is no integer", text)
	}
	return n
}

// named returns the one of the first count constants that prints as text.
func named[T ~uint8](p *parser, count T, text string) T {
	for x := range count {
		if fmt.Sprint(x) == text {
			return x
		}
	}
	p.fail("%q is no %T", text, count)
	return 0
}

func (p *parser) typ(text string) ir.Type { return named(p, ir.Tuple.Vector().Shortened(2), text) }

func (p *parser) region(words []string, name string) {
	r := ir.Region{Space: named(p, lang.Generic, words[2]), Origin: named(p, ir.Output+1, words[3]), ElemSize: 1,
		Size: p.integer(after(words, "size", "0")), Align: p.integer(after(words, "align", "0")),
		Pinned: after(words, "pinned", "") == "true"}
	var nameErr, initErr error
	r.Name, nameErr = strconv.Unquote(strings.TrimSpace(name))
	r.Init, initErr = hex.DecodeString(strings.TrimPrefix(after(words, "init", ""), "0x"))
	if nameErr != nil || initErr != nil || words[1] != fmt.Sprintf("%d:", len(p.f.Regions)) {
		p.fail("its number, its bytes or its name is wrong")
	}
	if r.Origin == ir.Argument {
		r.Param = len(p.f.Params)
		p.f.Params = append(p.f.Params, ir.Param{Name: r.Name, Kind: ir.Memory, Region: len(p.f.Regions)})
	}
	p.f.AddRegion(r)
}

func (p *parser) label(words []string) {
	b, name := p.f.NewBlock(), strings.TrimSuffix(words[0], ":")
	if p.blocks[name] != nil {
		p.fail("%s is defined twice", name)
	}
	p.block, p.blocks[name] = b, b
	b.Cold = words[len(words)-1] == "cold"
	preds := slices.DeleteFunc(words[1:], func(w string) bool { return w == "from" || w == "cold" })
	p.atEnd(func() {
		for _, name := range preds {
			p.orders[b] = append(p.orders[b], p.blockNamed(name))
		}
	})
}

func (p *parser) blockNamed(name string) *ir.Block {
	if p.blocks[name] == nil {
		p.fail("there is no block %s", name)
		return p.block
	}
	return p.blocks[name]
}

// branch takes a target, or a condition and two.
func (p *parser) branch(words []string) {
	b := p.block
	p.atEnd(func() {
		if len(words) > 1 {
			b.Cond, words = p.operand(words[0]), words[1:]
		}
		for _, name := range words {
			b.Link(p.blockNamed(name))
		}
	})
}

// value reads: [name:type =] op[.aux] operand... flag...
func (p *parser) value(words []string) {
	v := p.f.Place(p.block, ir.OpInvalid, ir.Void, 0)
	p.block.Values = append(p.block.Values, v)
	if len(words) > 2 && words[1] == "=" {
		name, typ, _ := strings.Cut(words[0], ":")
		if p.values[name] != nil {
			p.fail("%s is defined twice", name)
		}
		p.values[name], v.Type, words = v, p.typ(typ), words[2:]
	}
	v.Op, v.Aux = p.operation(words[0])
	if v.Op == ir.OpArg {
		p.f.Params = append(p.f.Params, ir.Param{Cell: ir.CellOf(v.Type), Word: int(v.Aux), Count: 1})
	}
	for v.Op == ir.OpCheck && len(p.f.Sites) <= int(v.Aux&0xffff) {
		p.f.Sites = append(p.f.Sites, "")
	}
	p.atEnd(func() {
		var promise string
		for _, word := range words[1:] {
			if flag := flagNamed(word); flag != 0 {
				v.Flags |= flag
			} else if pair, ok := strings.CutPrefix(word, "pair."); ok {
				v.Pair = int32(p.integer(pair))
			} else if strings.HasPrefix(word, "span.") || strings.HasPrefix(word, "sync.") {
				promise = word
			} else {
				v.Args = append(v.Args, p.operand(word))
			}
		}
		p.promise(v, promise) // whose kind depends on the flags
	})
}

// promise gives v the one that prints as text.
func (p *parser) promise(v *ir.Value, text string) {
	for n := range 1 << 8 {
		v.Promise = ir.Promise(n)
		if v.PromiseText() == text {
			return
		}
	}
	p.fail("%q is no promise of %v", text, v.Op)
}

func flagNamed(word string) ir.Flags {
	for flag := ir.Flags(1); flag != 0; flag <<= 1 {
		if flag.String() == " "+word {
			return flag
		}
	}
	return 0
}

func (p *parser) operation(word string) (ir.Op, uint64) {
	name, aux, has := strings.Cut(word, ".")
	switch op := named(p, ir.NumOps, name); {
	case op.HasCell():
		return op, uint64(named(p, ir.B64+1, aux))
	case op == ir.OpMath:
		function, accuracy, _ := strings.Cut(aux, ".")
		return op, ir.Math{Function: named(p, ir.NumFunctions, function), Accuracy: named(p, ir.NumAccuracies, accuracy)}.Aux()
	case has:
		return op, uint64(p.integer(aux))
	default:
		return op, 0
	}
}

// operand reads a name, number:type, or op.aux:type for another value that is in no block.
func (p *parser) operand(word string) *ir.Value {
	text, typ, typed := strings.Cut(word, ":")
	if !typed {
		if p.values[word] == nil {
			p.fail("there is no value %s", word)
			return p.f.Undef(ir.I32)
		}
		return p.values[word]
	}
	t := p.typ(typ)
	x, err := strconv.ParseFloat(text, t.Bits())
	switch {
	case err != nil && !strings.Contains(text, "0x"):
		op, aux := p.operation(text)
		return p.f.Import(&ir.Value{Op: op, Type: t, Aux: aux})
	case !t.IsFloat():
		return p.f.Const(t, uint64(p.integer(text)))
	case t.Wide():
		return p.f.Const(t, math.Float64bits(x))
	}
	return p.f.Const(t, uint64(math.Float32bits(float32(x))))
}
