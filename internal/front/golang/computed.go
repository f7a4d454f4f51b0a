package golang

import (
	"context"
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/golang/load"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/printf"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// A table whose declaration calls functions is computed here, at build time: the
// declaration is translated as a kernel of its own, and the interpreter runs it.

// An outcome is what a table's declaration gave.
type outcome struct {
	data             []byte
	length, capacity int64 // of a slice
}

// computedTable returns plain data, or a slice of it, or a pointer to it.
func (k *kernel) computedTable(name string, from initial, t types.Type) value {
	out, ok := k.computed[from]
	if !ok {
		out = k.evaluate(name, from, t)
		k.computed[from] = out
	}
	switch {
	case out == nil:
		k.refusals++ // it has been said
		return k.zero(t)
	case k.isPlain(t):
		return k.constantData(name, t, k.spell(out.data, t))
	case out.capacity == 0:
		return k.zero(t)
	}
	if isPointer(t) {
		return k.address(placeOf(k.constantData(name, elemOf(t), k.spell(out.data, elemOf(t)))), t)
	}
	array := types.NewArray(elemOf(t), out.capacity)
	s := k.whole(t, k.constantData(name, array, k.spell(out.data, array)))
	s.parts[lenPart] = intValue(out.length)
	return s
}

// evaluate returns nil after a refusal.
func (k *kernel) evaluate(name string, from initial, t types.Type) *outcome {
	elem, refusals := t, k.refusals
	if !k.isPlain(t) {
		elem = elemOf(t)
	}
	said := len(k.diagnostics)
	filler := k.translate(name, from.expr.Pos(), func(filler *kernel) {
		filler.frame.call, filler.frame.name, filler.atBuildTime = k.frame.call, k.frame.name, true
		filler.fillTable(from, t, elem)
	})
	if len(k.diagnostics) > said {
		k.diagnose("note", from.expr.Pos(), "a table's declaration keeps to the Go that a kernel may use; to build it with any Go, pass it as an argument")
	}
	if k.refusals > refusals {
		return nil
	}

	// A slice takes two runs: one for its size, and one for its elements.
	out := &outcome{capacity: 1}
	text := k.text(filler)
	for range 2 {
		size := out.capacity * sizeOf(elem)
		if int64(len(out.data)) == size {
			break
		}
		sizes := make([]byte, 16)
		out.data = make([]byte, size)
		if err := interpret(k.ctx, text, out.data, out.capacity, sizes); err != nil {
			k.refuse("the table %s cannot be computed: %v", name, err)
			return nil
		}
		out.length, out.capacity = int64(binary.LittleEndian.Uint64(sizes)), int64(binary.LittleEndian.Uint64(sizes[8:]))
	}
	return out
}

// fillTable writes the kernel func(data []Elem, sizes []int).
func (k *kernel) fillTable(from initial, t, elem types.Type) {
	data, declareData := k.sliceParameter(types.NewSlice(elem), "data", "g_data")
	sizes, declareSizes := k.sliceParameter(types.NewSlice(intType), "sizes", "g_sizes")
	lengths := k.block
	k.block = nil

	var v value
	if literal, ok := ast.Unparen(from.expr).(*ast.CompositeLit); ok && k.isPlain(t) {
		k.hoist(literal)
		v = k.literalVariable("table", literal, t) // t may be the array behind a slice
	} else {
		v = k.stable(k.coerce(k.values([]ast.Expr{from.expr})[from.result], t))
	}
	switch {
	case k.isPlain(t):
		v = k.pack(data.typ, []value{v})
	case isPointer(t):
		n := k.stable(expression(intType, v.valid().c+" ? 1 : 0"))
		v = sliceOf(data.typ, k.stable(v.base()), v.valid(), n, n)
	}
	k.store(k.element(sizes.base(), intValue(0)), v.length())
	k.store(k.element(sizes.base(), intValue(1)), v.capacity())
	k.copySlice(data, sliceOf(v.typ, v.base(), v.valid(), v.capacity(), v.capacity()))
	k.resolveFlow()
	k.finish("table", []func() string{declareData, declareSizes}, lengths, from.expr.End())
}

// interpret runs what fillTable wrote, with room for n elements in data.
func interpret(ctx context.Context, text string, data []byte, n int64, sizes []byte) error {
	checked, err := front.Check(&lang.Source{Name: "table.cl", Text: []byte(text)}, &lang.Options{})
	if err != nil {
		return err
	}
	f, err := checked.Lower(checked.KernelNames()[0], front.LowerOptions{})
	if err != nil {
		return err
	}
	engine, err := interp.New(f)
	if err != nil {
		return err
	}
	defer engine.Close()

	// Bind the constants, and then the parameters: data, its length, sizes, its length, fault.
	one := [3]int64{1, 1, 1}
	l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: one, Local: one}, Words: make([]uint64, f.NumWords())}
	for i, r := range f.Regions {
		m := launch.Memory{Number: i}
		switch r.Origin {
		case ir.Literal:
			m.Data = make([]byte, r.Size)
			copy(m.Data, r.Init)
		case ir.Output:
			m.Data = make([]byte, printf.BufferSize)
		}
		l.Regions = append(l.Regions, m)
	}
	var record lang.GoFaultRecord
	fault := make([]byte, binary.Size(&record))
	l.Regions[f.Params[0].Region].Data, l.Words[f.Params[1].Word] = data, uint64(n)
	l.Regions[f.Params[2].Region].Data, l.Regions[f.Params[4].Region].Data = sizes, fault

	job, err := engine.Start(ctx, l)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, job.Stop)()
	if err := job.Run(0, job.Units()); err != nil {
		return err
	}
	if _, err := binary.Decode(fault, binary.LittleEndian, &record); err != nil {
		return err
	}
	if panicked := record.Fault(); panicked != nil {
		return fmt.Errorf("it panics at %v: %s", panicked.Pos, panicked.Detail)
	}
	return ctx.Err()
}

// spell returns the initializer for the bytes of plain data.
func (k *kernel) spell(data []byte, t types.Type) string {
	var list initializerList
	switch u := t.Underlying().(type) {
	case *types.Array:
		for element := range slices.Chunk(data[:sizeOf(t)], int(sizeOf(u.Elem()))) {
			list.add(k.spell(element, u.Elem()))
		}
	case *types.Struct:
		for i, offset := range load.Sizes.Offsetsof(slices.Collect(u.Fields())) {
			if f := u.Field(i).Type(); sizeOf(f) != 0 {
				list.add("." + memberName(u, i) + " = " + k.spell(data[offset:], f))
			}
		}
	default:
		if isScalar(t) {
			return spellScalar(data, t)
		}
		list.add(k.spell(data, partType(t)))
		list.add(k.spell(data[sizeOf(t)/2:], partType(t)))
	}
	return list.close(t)
}

func spellScalar(data []byte, t types.Type) string {
	var word [8]byte
	copy(word[:], data[:sizeOf(t)])
	bits := binary.LittleEndian.Uint64(word[:])
	switch {
	case is(t, types.IsBoolean):
		return boolValue(bits != 0).c
	case is(t, types.IsInteger):
		return wrapped(constant.MakeUint64(bits), t).c
	case bitsOf(t) == 32:
		return floatText(float64(math.Float32frombits(uint32(bits))), 32)
	}
	return floatText(math.Float64frombits(bits), 64)
}
