//go:build !amd64

package opencl

func copyPastCache(dst, src []byte) { copy(dst, src) }
