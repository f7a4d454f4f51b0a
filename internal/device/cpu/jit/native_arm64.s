//go:build (linux || darwin || freebsd || windows) && !ios

#include "funcdata.h"
#include "textflag.h"

// func enter(code *byte, frame *uint64)
//
// Generated code uses no stack, and keeps the goroutine's register for signals.
TEXT ·enter(SB), NOSPLIT, $0-16
	NO_LOCAL_POINTERS
	BL   runtime·entersyscall(SB)
	MOVD code+0(FP), R1
	MOVD frame+8(FP), R0
	ISB  $15 // another thread may just have written the code
	BL   (R1)
	BL   runtime·exitsyscall(SB)
	RET
