// Package growth tests that the built-in device's compiler takes time and memory in
// proportion to a kernel's size, for each shape that large kernels have.
package growth
