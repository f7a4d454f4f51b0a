// Package programs compiles the kernels of hashcat and GROMACS, which are large, deep in
// calls and many, to machine code, and compares the cost with a driver's. It has only tests.
package programs
