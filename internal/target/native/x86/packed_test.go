package x86

import (
	"strings"

	"github.com/cleat-go/cleat/internal/ir"
)

func packedRows() []row {
	rows := []row{
		{vpabsb, "vpabsb" + un}, {vpabsb + 1, "vpabsw" + un}, {vpmovm2b, "|vpmovm2b rF bK"}, {vpmovm2b | wide, "|vpmovm2w rF bK"},
		{vpcmpub, "|vpcmpub rK vF mF"}, {vpcmpub + 1 | wide, "|vpcmpw rK vF mF"}, {vpdpbusd, "vpdpbusd" + bin}, {vpdpwssd, "vpdpwssd" + bin},
		{vpmovmskb, "vpmovmskb rD bF|"}, {vmovdqu8, "|vmovdqu8 a k rF"}, {vmovdqu8 | wide, "|vmovdqu16 a k rF"},
		{vpmovb2m, "|vpmovb2m rK bF"}, {vpmovb2m | wide, "|vpmovw2m rK bF"}, {kmovqToGPR, "|kmovq rQ bK"},
		{widenings[ir.U8], "vpmovzxbw rF mH"}, {widenings[ir.S8], "vpmovsxbw rF mH"}, {widenings[ir.U16], "vpmovzxwd rF mH"}, {widenings[ir.S16], "vpmovsxwd rF mH"},
		{shortenings[ir.U8], "vpackuswb" + bin}, {shortenings[ir.S8], "vpacksswb" + bin}, {shortenings[ir.U16], "vpackusdw" + bin}, {shortenings[ir.S16], "vpackssdw" + bin},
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
