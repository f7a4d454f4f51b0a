//go:build !cleat_static && !android

#include "go_asm.h"
#include "textflag.h"

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $enter<>(SB)

// enter follows the System V convention. Five pushes align the stack.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	PUSHQ BX
	PUSHQ (directCall_args+64)(DI)
	PUSHQ (directCall_args+56)(DI)
	PUSHQ (directCall_args+48)(DI)
	MOVQ  directCall_fn(DI), R11
	MOVQ  directCall_result(DI), BX
	MOVQ  (directCall_args+40)(DI), R9
	MOVQ  (directCall_args+32)(DI), R8
	MOVQ  (directCall_args+24)(DI), CX
	MOVQ  (directCall_args+16)(DI), DX
	MOVQ  (directCall_args+8)(DI), SI
	MOVQ  directCall_args(DI), DI
	XORL  AX, AX
	CALL  R11
	MOVQ  AX, (BX)
	POPQ  BX
	POPQ  BX
	POPQ  BX
	POPQ  BX
	POPQ  BX
	RET
