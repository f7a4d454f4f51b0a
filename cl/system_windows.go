package cl

// Drivers are listed in the registry, which the loader reads for us.
var (
	loaderNames = []string{"OpenCL.dll"}
	vendorNames []string
)

func systemDrivers() []Attempt { return nil }
