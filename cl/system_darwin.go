package cl

// macOS has one implementation, and no list of drivers.
var (
	loaderNames = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	vendorNames []string
)

func systemDrivers() []Attempt { return nil }
