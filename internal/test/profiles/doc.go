// Package profiles tests cleat against fixtures that stand for drivers which CI
// cannot have. Each is PoCL behind the names, limits and faults that a vendor's
// source, manual or users describe. None runs that vendor's code.
//
// They need PoCL, a C compiler and the OpenCL headers. The flag -suites also runs the
// conformance suite and package algo's tests on each, in full or with -short.
package profiles
