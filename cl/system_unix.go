//go:build !darwin && !windows

package cl

var loaderNames = []string{"libOpenCL.so.1", "libOpenCL.so"}

// vendorNames are GPU drivers that containers and boards often have without
// an .icd file.
var vendorNames = []string{
	"libnvidia-opencl.so.1",
	"libamdocl64.so",
	"/opt/rocm/lib/libamdocl64.so",
	"libigdrcl.so",
	"/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
	"libMaliOpenCL.so.1",
}

func systemDrivers() []Attempt { return readICDFolder(icdFolder()) }
