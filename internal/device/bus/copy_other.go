//go:build !amd64

package bus

func copyPastCache(dst, src []byte) { copy(dst, src) }
