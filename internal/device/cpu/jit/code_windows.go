//go:build amd64 || arm64

package jit

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapCode registers no unwind data: Windows needs none for a function that
// calls nothing and leaves the stack alone.
func mapCode(code []byte) (executable, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("mapping machine code: %w", err)
	}
	pages := executable(unsafe.Slice((*byte)(dynlib.Pointer(address)), size))
	copy(pages, code)
	var old uint32
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, &old); err != nil {
		pages.unmap()
		return nil, fmt.Errorf("mapping machine code: %w", err)
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), address, size); ok == 0 {
		pages.unmap()
		return nil, fmt.Errorf("mapping machine code: %w", err)
	}
	return pages, nil
}

// unmap cannot fail for a whole mapping.
func (e executable) unmap() { _ = windows.VirtualFree(uintptr(addressOf(e)), 0, windows.MEM_RELEASE) }
