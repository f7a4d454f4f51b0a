package hostmem

import (
	"bytes"
	"fmt"
	"os"
	"unsafe"
)

// protection returns what all of data allows, if the system lists its mappings.
func protection(data []byte) (readable, writable, known bool) {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return false, false, false
	}
	next := uintptr(unsafe.Pointer(&data[0])) // the first address that no line has covered
	end := next + uintptr(len(data))
	readable, writable = true, true
	for line := range bytes.Lines(maps) { // by rising address; see proc_pid_maps(5)
		var lo, hi uintptr
		var flags string
		if _, err := fmt.Sscanf(string(line), "%x-%x %s", &lo, &hi, &flags); err != nil || len(flags) < 2 || lo > next {
			break
		}
		if hi <= next {
			continue
		}
		readable, writable = readable && flags[0] == 'r', writable && flags[1] == 'w'
		if next = hi; next >= end {
			return readable, writable, true
		}
	}
	return false, false, false
}
