//go:build (linux || darwin || freebsd || windows) && !ios

#include "funcdata.h"
#include "textflag.h"

// func enter(code *byte, frame *uint64)
//
// Generated code uses no stack beyond its return address. Signals arrive on
// their own stack, and find the goroutine through thread-local storage.
TEXT ·enter(SB), NOSPLIT, $8-16
	NO_LOCAL_POINTERS
	CALL runtime·entersyscall(SB)
	MOVQ code+0(FP), AX
	MOVQ frame+8(FP), BX
	MOVQ BP, 0(SP)
	CALL AX
	MOVQ 0(SP), BP
	CALL runtime·exitsyscall(SB)
	RET
