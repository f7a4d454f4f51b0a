// Package algo has the common parallel algorithms over [cleat.Buffer]: map,
// reduce, scan, filter, histogram, sort, top-k, softmax, gather and scatter,
// random numbers, transpose, dense and sparse products, and Fourier transforms.
// They work on every device, with kernels shaped for it, and for every length.
//
// Each function takes an [Engine], and waits for its result. Like
// [cleat.Kernel.Run], it sees all earlier queued work on its buffers, and if it
// is cancelled its outputs are unspecified. A mistake in the arguments is
// reported before any output is changed. The calls of [Engine.On] go into a queue
// instead, and do not wait unless they return a value.
//
// An expression is in OpenCL C, but its literals are as in Go: one without a suffix
// takes the type of what it meets. A mistake in an expression is a
// [*cleat.BuildError] whose position is a line and a column of it.
package algo
