package kernelgen

import "fmt"

// requireSubGroups returns the attribute of a kernel with sub-groups, if it is to have one.
func (g *generator) requireSubGroups() string {
	if !g.SubGroups || g.chance(20) {
		return ""
	}
	return fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d)))\n", pick(g, 8, 8, 16, 16, 32, 64))
}

// subGroupStatement declares a variable that comes from other items of the sub-group.
// The built-in device defines which those are, wherever the statement stands.
func (g *generator) subGroupStatement() string {
	p := place{name: g.name("v"), typ: g.anyType().by(1), writable: true}
	var before, value string
	switch n := g.IntN(10); {
	case n < 3:
		value = g.combination(p.typ)
	case n < 6:
		value = g.shuffle(p.typ)
	case n < 9 || !g.together:
		p.typ, value = tUint, g.ballot()
	default:
		tile := pick(g, g.tiles...)
		p.typ = tile.typ
		before = fmt.Sprintf("%v %sown = %s;\n%s%s[lid] = %[2]sown;\nsub_group_barrier(CLK_LOCAL_MEM_FENCE);\n",
			p.typ, p.name, g.value(p.typ), barrier, tile.name)
		value = fmt.Sprintf("%s[lid - get_sub_group_local_id() + (uid * 5 + 1) %% get_sub_group_size()]", tile.name)
	}
	text := fmt.Sprintf("%s%s = %s;\n", before, p.declaration(), value)
	if before != "" {
		text += barrier
	}
	if g.inKernel {
		text += mix(p.typ, p.name)
	}
	g.add(p)
	return text
}

func (g *generator) combination(t typ) string {
	x, op := fmt.Sprintf("(%v)(%s)", t, g.value(t)), pick(g, "add", "min", "max")
	scan := pick(g, "reduce", "reduce", "scan_inclusive", "scan_exclusive")
	switch {
	case g.together && g.chance(50):
		return fmt.Sprintf("sub_group_%s_%s(%s)", scan, op, x)
	case t.isFloat():
		op = pick(g, op, op, "mul")
	default:
		op = pick(g, op, op, "mul", "and", "or", "xor")
	}
	if g.chance(25) {
		return fmt.Sprintf("sub_group_clustered_reduce_%s(%s, %d)", op, x, 1<<g.IntN(4))
	}
	return fmt.Sprintf("sub_group_non_uniform_%s_%s(%s)", scan, op, x)
}

func (g *generator) shuffle(t typ) string {
	x := fmt.Sprintf("(%v)(%s)", t, g.value(t))
	lane := fmt.Sprint(g.IntN(20))
	if g.chance(60) {
		lane = g.with(pick(g, varying, calm), func() string { return g.smallInt(1) })
	}
	switch n := g.IntN(10); {
	case n == 0:
		return "sub_group_broadcast_first(" + x + ")"
	case n == 1 && t.size >= 4:
		return fmt.Sprintf("intel_sub_group_shuffle_%s(%s, (%v)(%s), %s)", pick(g, "up", "down"), x, t, g.value(t), lane)
	}
	return fmt.Sprintf("sub_group_shuffle%s(%s, %s)", pick(g, "", "", "_xor", "_up", "_down"), x, lane)
}

func (g *generator) ballot() string {
	test := "(" + g.test(pick(g, varying, varying, calm)) + ") ? 1 : 0"
	ballot := "sub_group_ballot(" + test + ")"
	return pick(g,
		ballot+".x", ballot+".x", "sub_group_ballot(1).x + 3 * sub_group_ballot(1).y", "sub_group_elect()",
		"sub_group_ballot_"+pick(g, "bit_count", "inclusive_scan", "exclusive_scan", "find_lsb", "find_msb")+"("+ballot+")",
		"sub_group_non_uniform_"+pick(g, "all", "any", "all_equal", "reduce_logical_xor", "scan_exclusive_logical_and")+"("+test+")",
		"get_sub_group_"+pick(g, "size()", "id()", "local_id()", "gt_mask().x", "le_mask().y"))
}
