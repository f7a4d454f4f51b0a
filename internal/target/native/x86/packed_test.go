package x86

import (
	"strings"

	"github.com/cleat-go/cleat/internal/ir"
)

func packedRows() []row {
	rows := []row{
		{vpabsb, "vpabsb" + un}, {vpabsb + 1, "vpabsw" + un}, {vpmovm2b, "|vpmovm2b rF bK"}, {vpmovm2b | wide, "|vpmovm2w rF bK"},
		{vpcmpub, "|vpcmpub rK vF mF"}, {vpcmpub + 1 | wide, "|vpcmpw rK vF mF"}, {vpdpbusd, "vpdpbusd" + bin}, {vpdpwssd, "vpdpwssd" + bin},
	}
	for p, names := range [ir.NumPackings]string{
		ir.PackedAdd: "addb addb addw addw", ir.PackedSub: "subb subb subw subw",
		ir.PackedAddSat: "addusb addsb addusw addsw", ir.PackedSubSat: "subusb subsb subusw subsw",
		ir.PackedMin: "minub minsb minuw minsw", ir.PackedMax: "maxub maxsb maxuw maxsw", ir.PackedAverage: "avgb - avgw",
		ir.PackedMul: "- - mullw mullw", ir.PackedMulHi: "- - mulhuw mulhw", ir.PackedShl: "- - sllw sllw", ir.PackedShr: "- - srlw sraw",
		ir.PackedEq: "cmpeqb cmpeqb cmpeqw cmpeqw", ir.PackedLess: "- cmpgtb - cmpgtw",
		ir.PackedDot: "- - - maddwd", ir.PackedPairs: "maddubsw", ir.PackedDistance: "sadbw",
	} {
		for c, name := range strings.Fields(names) {
			operands := bin
			switch ir.Packing(p) {
			case ir.PackedShl, ir.PackedShr:
				operands = " vF bF"
			case ir.PackedEq, ir.PackedLess:
				operands += "|"
			}
			if name != "-" {
				rows = append(rows, row{packings[p][c], "vp" + name + operands})
			}
		}
	}
	return rows
}
