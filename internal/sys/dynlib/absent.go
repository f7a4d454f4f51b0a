//go:build !cleat_static && (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package dynlib

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// absent reports whether name is a full path at which there is no file. It only
// explains a failure to load: macOS's own libraries load without being files.
func absent(name string) bool {
	_, err := os.Stat(name)
	return filepath.IsAbs(name) && errors.Is(err, fs.ErrNotExist)
}
