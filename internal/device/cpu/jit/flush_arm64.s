//go:build linux || freebsd

#include "textflag.h"

// func flush(code *byte, n int)
TEXT ·flush(SB), NOSPLIT, $0-16
	MOVD code+0(FP), R0
	MOVD n+8(FP), R1
	ADD  R0, R1
	MRS  CTR_EL0, R2 // has the log of the words in each cache's smallest line
	MOVD $4, R3
	UBFX $16, R2, $4, R4
	LSL  R4, R3, R4
	AND  $15, R2, R5
	LSL  R5, R3, R5
	MOVD R0, R6

data:
	DC  CVAU, R6
	ADD R4, R6
	CMP R1, R6
	BLO data
	DSB $11 // ISH

instructions:
	WORD $0xd50b7520 // IC IVAU, R0
	ADD  R5, R0
	CMP  R1, R0
	BLO  instructions
	DSB  $11
	ISB  $15
	RET
