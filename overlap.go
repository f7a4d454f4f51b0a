package cleat

// Overlap reports whether a and b share any memory, as two views of one buffer can.
func Overlap(a, b Storage) bool {
	if a == nil || b == nil {
		return false
	}
	v, w := a.storage(), b.storage()
	return v != nil && w != nil && v.mem == w.mem && max(v.offset, w.offset) < min(v.offset+v.size, w.offset+w.size)
}
