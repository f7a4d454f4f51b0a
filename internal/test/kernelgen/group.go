package kernelgen

import (
	"fmt"
	"strings"
)

const (
	barrier       = "barrier(CLK_LOCAL_MEM_FENCE);\n"
	globalBarrier = "barrier(CLK_GLOBAL_MEM_FENCE);\n"
)

// groupStatement writes a statement in which the items of a group cooperate.
// Each starts and ends with a barrier, so they can follow each other in any way.
func (g *generator) groupStatement() string {
	if !g.together {
		return ""
	}
	tile, x := pick(g, g.tiles...), g.name("x")
	start := fmt.Sprintf("%v %s = %s;\n", tile.typ, x, g.value(tile.typ))
	switch n := g.IntN(10); {
	case n == 0:
		return barrier
	case n == 1:
		return g.readNeighbour()
	case n == 2:
		return start + g.reduce(tile, x)
	case n < 7 && (tile.typ == tInt || tile.typ == tUint):
		return start + fmt.Sprintf("long %sat = %s;\nint %[1]sif = %[3]s;\n%[4]sif (%[1]sif) atomic_%[5]s(%[6]s + %[1]sat, %[1]s);\n%[4]s",
			x, g.index(tile.length, 1), g.condition(0), barrier, pick(g, commutingAtomics...), tile.name)
	}
	guard := pick(g, "", "", fmt.Sprintf("if (lid < %d) ", g.between(1, g.groupSize)), "if (lid & 1) ")
	at := pick(g, "lid", "lid", "size - 1 - lid", fmt.Sprintf("(lid + %d) %% size", g.between(1, 9)))
	return start + fmt.Sprintf("%s%s%s[%s] = %s;\n%[1]s", barrier, guard, tile.name, at, x)
}

func (g *generator) reduce(tile place, x string) string {
	op := "^="
	if tile.typ.isFloat() {
		op = "+="
	}
	return strings.NewReplacer("TILE", tile.name, "X", x, "OP", op, "BARRIER", barrier).Replace(
		"BARRIERTILE[lid] = X;\nBARRIERfor (int step = 256; step > 0; step >>= 1) {\n" +
			"if (lid < step && lid + step < size) TILE[lid] OP TILE[lid + step];\nBARRIER}\n")
}

// readNeighbour reads an output of another item in the same row of the group.
func (g *generator) readNeighbour() string {
	o := pick(g, g.outputs...)
	p := place{name: g.name("v"), typ: o.typ, writable: true}
	id := fmt.Sprintf("(zid - get_local_id(0) + (get_local_id(0) + %d) %% get_local_size(0))", g.between(1, 9))
	defer g.add(p)
	return fmt.Sprintf("%s%s = %s;\n%[1]s", globalBarrier, p.declaration(), g.element(o, id))
}
