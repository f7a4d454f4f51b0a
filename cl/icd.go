package cl

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// listedDrivers returns the ICD list: OCL_ICD_FILENAMES, then OCL_ICD_VENDORS
// or else the system's own list.
func listedDrivers() []Attempt {
	var list []Attempt
	for _, name := range envList("OCL_ICD_FILENAMES") {
		list = append(list, Attempt{Library: name, Source: "OCL_ICD_FILENAMES"})
	}
	return append(list, installedDrivers()...)
}

func installedDrivers() []Attempt {
	vendors := dynlib.Getenv("OCL_ICD_VENDORS")
	if vendors == "" {
		return systemDrivers()
	}
	// The ocl-icd loader also takes one .icd file or one library here.
	info, err := os.Stat(vendors)
	switch {
	case err == nil && info.IsDir():
		return readICDFolder(vendors)
	case !strs.HasSuffix(vendors, ".icd"):
		return []Attempt{{Library: vendors, Source: "OCL_ICD_VENDORS"}}
	case err != nil && filepath.Base(vendors) == vendors:
		vendors = filepath.Join(icdFolder(), vendors)
	}
	return []Attempt{readICD(vendors)}
}

func icdFolder() string {
	return cmp.Or(dynlib.Getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors")
}

func readICDFolder(dir string) []Attempt {
	names, err := namesIn(dir)
	if err != nil {
		return []Attempt{{Source: dir, Err: errors.Unwrap(err)}}
	}
	var list []Attempt
	for _, name := range names {
		if strs.HasSuffix(name, ".icd") {
			list = append(list, readICD(filepath.Join(dir, name)))
		}
	}
	if len(list) == 0 {
		return []Attempt{{Source: dir, Err: errors.New("it has no .icd files")}}
	}
	return list
}

// namesIn lists a folder in order. [os.ReadDir] would link a sort of its own.
func namesIn(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	lists.Sort(names)
	return names, err
}

// readICD reads a file whose one line names a driver.
func readICD(path string) Attempt {
	data, err := os.ReadFile(path)
	if err != nil {
		return Attempt{Source: path, Err: errors.Unwrap(err)}
	}
	line, _, _ := strings.Cut(strings.TrimSpace(strs.TrimPrefix(string(data), "\uFEFF")), "\n")
	if line = strings.TrimSpace(line); line == "" || strings.ContainsRune(line, 0) {
		return Attempt{Source: path, Err: errors.New("it does not name a library in plain text")}
	}
	return Attempt{Library: line, Source: path}
}
