// Package kernels has the twelve kernels of the benchmark in Go, as a Go programmer
// writes them. Each file is a case; see the README of the folder above.
package kernels
