//go:build !cleat_static && (amd64 || arm64)

package dynlib

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Open loads a library by path, or by name from the program's and the
// system's folders. The current folder is not searched.
func Open(name string) (Library, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.Base(name) != name {
		abs, err := filepath.Abs(name)
		if err != nil {
			return 0, err
		}
		name, flags = abs, flags|windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	h, err := windows.LoadLibraryEx(name, 0, flags)
	switch {
	case !errors.Is(err, windows.ERROR_MOD_NOT_FOUND):
		return Library(h), err
	case filepath.IsAbs(name) && !absent(name):
		return 0, errors.New("a library that it needs is missing")
	}
	return 0, ErrNotFound
}

// Process returns the program itself, without the libraries that it has loaded.
func Process() (Library, error) {
	var h windows.Handle
	err := windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, nil, &h)
	return Library(h), err
}

// Func returns the exported function name, or zero.
func (l Library) Func(name string) Func {
	addr, _ := windows.GetProcAddress(windows.Handle(l), name)
	return Func(addr)
}
