package lib

import "github.com/cleat-go/cleat/internal/ir"

func (t table) addWorkItem() {
	for _, f := range []struct {
		name   string
		op     ir.Op
		beyond int64 // the result for a dimension past the third
	}{
		{"get_global_id", ir.OpGlobalID, 0},
		{"get_local_id", ir.OpLocalID, 0},
		{"get_group_id", ir.OpGroupID, 0},
		{"get_global_offset", ir.OpGlobalOffset, 0},
		{"get_global_size", ir.OpGlobalSize, 1},
		{"get_local_size", ir.OpLocalSize, 1},
		{"get_enqueued_local_size", ir.OpEnqueuedSize, 1},
		{"get_num_groups", ir.OpNumGroups, 1},
	} {
		t.add(f.name, "ulong uint", concrete, func(s *site) Value {
			return Value{inDimension(s.B, f.op, s.args[0][0], f.beyond)}
		})
	}
	query := func(name, result string, f func(b *ir.Builder) *ir.Value) {
		t.add(name, result, concrete, func(s *site) Value {
			v := f(s.B)
			if v.Type != irType(s.Result.Kind) {
				v = s.B.Convert(ir.OpTrunc, ir.I32, v)
			}
			return Value{v}
		})
	}
	query("get_work_dim", "uint", func(b *ir.Builder) *ir.Value { return b.Emit(ir.OpWorkDim, ir.I32, 0) })
	query("get_local_linear_id", "ulong", localLinearID)
	query("get_global_linear_id", "ulong", func(b *ir.Builder) *ir.Value {
		return linear(b, ir.OpGlobalSize, func(d int) *ir.Value {
			return b.Op(ir.OpSub, grid(b, ir.OpGlobalID, d), grid(b, ir.OpGlobalOffset, d))
		})
	})

	// Each work-item is a sub-group.
	one := func(b *ir.Builder) *ir.Value { return b.Int(ir.I32, 1) }
	query("get_sub_group_size", "uint", one)
	query("get_max_sub_group_size", "uint", one)
	query("get_sub_group_local_id", "uint", func(b *ir.Builder) *ir.Value { return b.Int(ir.I32, 0) })
	query("get_sub_group_id", "uint", localLinearID)
	query("get_num_sub_groups", "uint", func(b *ir.Builder) *ir.Value { return volume(b, ir.OpLocalSize) })
	query("get_enqueued_num_sub_groups", "uint", func(b *ir.Builder) *ir.Value { return volume(b, ir.OpEnqueuedSize) })

	t.add("barrier", "void uint", concrete, effect(ir.OpBarrier))
	t.add("work_group_barrier", "void uint | int", concrete, effect(ir.OpBarrier))
	t.add("sub_group_barrier", "void uint | int", concrete, effect(ir.OpFence))
	t.add("atomic_work_item_fence", "void uint int int", concrete, effect(ir.OpFence))
	for _, name := range []string{"mem_fence", "read_mem_fence", "write_mem_fence"} {
		t.add(name, "void uint", concrete, effect(ir.OpFence))
	}
}

// effect emits an operation that has no arguments and no result.
func effect(op ir.Op) emitter {
	return func(s *site) Value {
		s.B.Emit(op, ir.Void, 0)
		return nil
	}
}

func grid(b *ir.Builder, op ir.Op, dim int) *ir.Value { return b.Emit(op, ir.I64, uint64(dim)) }

func inDimension(b *ir.Builder, op ir.Op, dim *ir.Value, beyond int64) *ir.Value {
	v := b.Int(ir.I64, beyond)
	for d := range 3 {
		if dim.Is(int64(d)) {
			return grid(b, op, d)
		}
		if !dim.IsConst() {
			v = b.Select(b.Imm(ir.OpEq, dim, int64(d)), grid(b, op, d), v)
		}
	}
	return v
}

// linear returns the place of a point in a box, the first dimension running fastest.
func linear(b *ir.Builder, size ir.Op, id func(dim int) *ir.Value) *ir.Value {
	v := id(2)
	for d := 1; d >= 0; d-- {
		v = b.Op(ir.OpAdd, b.Op(ir.OpMul, v, grid(b, size, d)), id(d))
	}
	return v
}

func localLinearID(b *ir.Builder) *ir.Value {
	return linear(b, ir.OpLocalSize, func(d int) *ir.Value { return grid(b, ir.OpLocalID, d) })
}

func volume(b *ir.Builder, size ir.Op) *ir.Value {
	return b.Op(ir.OpMul, b.Op(ir.OpMul, grid(b, size, 0), grid(b, size, 1)), grid(b, size, 2))
}
