// Package optional says which ways of making fast code a program carries. Every program
// carries the compiler, whose size has a limit, so those that do not fit in it come only
// with the build tag cleat_full. They change no result.
package optional

// The ways. They are constants, so that the linker drops the code behind a false one.
const (
	Packs = full // an item's own vectors stay in the order of memory; see package pack
	Words = full // an item's bytes and shorts share a word; see package thin
	Lanes = full // bytes and shorts have lanes of their own size; see package thin
)
