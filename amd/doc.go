// Package amd compiles for AMD's GPUs, and reads the result, without a GPU.
//
// [Load] finds comgr, the compiler library of ROCm, at run time. The [Compiler]
// lists targets, compiles OpenCL C and disassembles. [Parse] reads a code
// object's kernels, sections and symbols, and needs no library. Package
// [github.com/cleat-go/cleat/amd/acl] binds the compiler of older drivers.
//
// comgr runs inside the process, so a crash in it ends the program. On Linux,
// Go's signal handlers are put back after each call into it.
package amd
