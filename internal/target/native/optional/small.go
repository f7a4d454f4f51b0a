//go:build !cleat_full

package optional

const full = false
