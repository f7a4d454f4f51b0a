package types

// Record is the definition of a struct or a union.
type Record struct {
	Tag      string // empty if it has none
	Typedef  string // the first typedef name given to it
	Doc      string
	Union    bool
	Complete bool
	Fields   []*Field
	Size     int64
	Align    int64
}

// Field is a member of a record.
type Field struct {
	Name   string // empty for an anonymous struct or union
	Type   *Type
	Offset int64
	Packed bool  // the packed attribute applies
	Align  int64 // from the aligned attribute; 0 if none
}

// Size returns t's size in bytes. A 3-vector takes the room of a 4-vector.
func (t *Type) Size() int64 {
	switch t.Kind {
	case Vector:
		if t.Len == 3 {
			return 4 * t.Elem.Size()
		}
		return t.Len * t.Elem.Size()
	case Array:
		return max(t.Len, 0) * t.Elem.Size()
	case Struct, Union:
		return t.Record.Size
	}
	return int64(t.Kind.Size())
}

// Align returns t's alignment in bytes.
func (t *Type) Align() int64 {
	switch {
	case t.align != 0:
		return int64(t.align)
	case t.Kind == Array:
		return t.Elem.Align()
	case t.IsRecord():
		return max(t.Record.Align, 1)
	}
	return t.Size()
}

// Complete reports whether t is an object type whose size is known.
//
//go:noinline
func (t *Type) Complete() bool {
	switch t.Kind {
	case Void, Func:
		return false
	case Array:
		return t.Len >= 0
	case Struct, Union:
		return t.Record.Complete
	}
	return true
}

// Layout places r's fields and completes r. The record is aligned to at least
// align. If pack is not 0 it caps each field's alignment, as #pragma pack does.
func (r *Record) Layout(align, pack int64) {
	r.Align = max(align, 1)
	var end int64
	for _, f := range r.Fields {
		a := f.Type.Align()
		if f.Packed {
			a = 1
		}
		a = max(a, f.Align)
		if pack != 0 {
			a = min(a, pack)
		}
		if !r.Union {
			f.Offset = roundUp(end, a)
		}
		end = max(end, f.Offset+f.Type.Size())
		r.Align = max(r.Align, a)
	}
	r.Size = roundUp(end, r.Align)
	r.Complete = true
}

func roundUp(n, to int64) int64 { return (n + to - 1) / to * to }
