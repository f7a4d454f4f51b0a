package bindgen

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// A record is a Go type with the layout of a struct or a union.
//
// Go aligns less than OpenCL C does, and how much depends on the platform, so
// every gap is written out. What Go would align more than the kernel does (a
// field of a packed struct) or cannot overlay (a member of a union) is held as
// bytes, behind accessors.
type record struct {
	Name, CName, Doc string
	Size             int64
	Union            bool
	Fields           []field
	Accessors        []accessor

	align int64 // in Go
}

// A field with no name is embedded.
type field struct{ Name, Type, Note string }

type accessor struct {
	Get, Set, CName string
	Type            string
	Size            int64
	Bytes           string // the array that holds the value
}

func (g *generator) record(r *types.Record, hint string) *record {
	if known := g.records[r]; known != nil {
		return known
	}
	if earlier := g.earlierRecord(r); earlier != nil {
		g.records[r] = earlier
		return earlier
	}
	keyword := "struct"
	if r.Union {
		keyword = "union"
	}
	name, spelling := typeName(keyword, r.Tag, r.Typedef)
	if r.Tag == "" && r.Typedef == "" {
		name, spelling = hint, "an unnamed "+keyword
	}
	out := &record{Name: g.global(name), CName: spelling, Doc: r.Doc, Size: r.Size, Union: r.Union, align: 1}
	g.records[r], g.Records = out, append(g.Records, out)
	g.layOut(out, r, name)
	return out
}

func (g *generator) layOut(out *record, r *types.Record, hint string) {
	names, end := newScope(), int64(0)
	for i, f := range r.Fields {
		size := f.Type.Size()
		if size == 0 {
			continue // as the last field, Go would give it a byte
		}
		cName := cmp.Or(f.Name, "member"+strconv.Itoa(i))
		typ, align := g.goType(f.Type, camel(hint)+"_"+camel(cName))
		if !r.Union {
			out.pad(f.Offset - end)
			end = f.Offset + size
		}
		switch {
		case r.Union:
			out.Accessors = append(out.Accessors, accessor{Get: Exported(cName), CName: cName, Type: typ, Size: size, Bytes: "s"})
			continue
		case f.Offset%align != 0 || r.Size%align != 0:
			name := names.claim(Exported(cName))
			out.Fields = append(out.Fields, field{name, fmt.Sprintf("[%d]cleat.Raw", size), "an unaligned " + typ})
			out.Accessors = append(out.Accessors, accessor{Get: name, CName: cName, Type: typ, Size: size, Bytes: "s." + name})
			continue
		case f.Name == "" && f.Type.IsRecord() && !names.taken[typ]:
			out.Fields = append(out.Fields, field{Type: names.claim(typ)})
		default:
			out.Fields = append(out.Fields, field{Name: names.claim(Exported(cName)), Type: typ})
		}
		out.align = max(out.align, align)
	}
	if !r.Union {
		out.pad(r.Size - end)
	}
	// Methods share the fields' scope, and give way to them.
	for i := range out.Accessors {
		a := &out.Accessors[i]
		a.Get, a.Set = names.claim("Get"+a.Get), names.claim("Set"+a.Get)
		g.Unsafe = true
	}
}

func (r *record) pad(bytes int64) {
	if bytes > 0 {
		r.Fields = append(r.Fields, field{Name: "_", Type: fmt.Sprintf("[%d]byte", bytes)})
	}
}
