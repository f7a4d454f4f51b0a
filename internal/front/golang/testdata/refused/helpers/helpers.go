package helpers

// Count lies in another package, and uses a map.
func Count(x int32) int {
	seen := map[int32]int{} // want cannot use a map
	seen[x]++
	return seen[x]
}
