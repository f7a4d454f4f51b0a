package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/loadguard"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say which drivers were tried, what failed and what to install",
		Long: `Say which libraries were tried and what became of each, run a small kernel on
every device, and suggest what to install. The exit status is 1 if no device
would be chosen by default, or the chosen one gives a wrong result.`,
		Example: `  cleat doctor
  CLEAT_OPENCL_LIBRARY=/opt/vendor/libOpenCL.so cleat doctor`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return doctor(cmd.Context(), cmd.OutOrStdout()) },
	}
}

var settings = []string{
	"CLEAT_DEVICE", "CLEAT_OPENCL_LIBRARY", "CLEAT_DRIVER_TIMEOUT", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH",
	"OPENCL_LAYERS", "CUDA_VISIBLE_DEVICES", "RUSTICL_ENABLE", "POCL_DEVICES",
}

func doctor(ctx context.Context, out io.Writer) error {
	if err := loadDriversSafely(ctx); err != nil {
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "System\n  %s/%s, %s\n", runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, name := range settings {
		if value, ok := os.LookupEnv(name); ok {
			fmt.Fprintf(w, "  %s=%s\n", name, value)
		}
	}
	fmt.Fprintln(w, "\nLibraries")
	attempts := cl.Attempts()
	for _, a := range attempts {
		fmt.Fprintf(w, "  %s: %s\n", attemptName(a), outcome(a))
	}
	// Show this much even if a driver hangs or crashes below.
	if err := w.Flush(); err != nil {
		return err
	}
	devices, err := cleat.Devices()
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "\nDevices")
	results := map[int]error{}
	for _, d := range devices {
		result := "works"
		if results[d.Index] = tryDevice(ctx, d.Index); results[d.Index] != nil {
			result = fmt.Sprintf("FAILS: %v", results[d.Index])
		}
		fmt.Fprintf(w, "  %d\t%s\t%s (%s)\t%s\n", d.Index, d.Kind, d.Name, d.Platform, result)
	}
	dev, err := cleat.Open()
	if err == nil {
		fmt.Fprintf(w, "  The default is %d, %s.\n", dev.Info().Index, dev.Name())
		err = cmp.Or(results[dev.Info().Index], dev.Close())
	} else {
		fmt.Fprintln(w, "  There is no default.")
	}
	if lines := advise(attempts, devices, os.DirFS("/")); len(lines) > 0 {
		fmt.Fprintf(w, "\nAdvice\n  %s\n", strings.Join(lines, "\n  "))
	}
	return cmp.Or(w.Flush(), err)
}

func attemptName(a cl.Attempt) string {
	if a.Library == "" {
		return a.Source
	}
	return fmt.Sprintf("%s (%s)", a.Library, a.Source)
}

func outcome(a cl.Attempt) string {
	var parts []string
	if len(a.Platforms) > 0 {
		parts = append(parts, fmt.Sprintf("%s, %s", strings.Join(a.Platforms, ", "), plural(a.Devices, "device")))
	}
	if a.Err != nil {
		parts = append(parts, a.Err.Error())
	}
	return strings.Join(parts, "; ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func tryDevice(ctx context.Context, index int) error {
	dev, err := cleat.Open(cleat.Select(strconv.Itoa(index)))
	if err != nil {
		return err
	}
	defer dev.Close()
	prog, err := dev.Compile(ctx, cleat.Text("kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"))
	if err != nil {
		return err
	}
	k, err := prog.Kernel("square")
	if err != nil {
		return err
	}
	x := []int32{1, 2, 3, 4}
	if err := k.Run(ctx, cleat.Grid(len(x)), x); err != nil {
		return err
	}
	if !slices.Equal(x, []int32{1, 4, 9, 16}) {
		return errors.New("a test kernel gave wrong results")
	}
	return nil
}

// gpuVendors tells, by PCI vendor, how to get a Linux driver.
var gpuVendors = []struct{ pci, name, install string }{
	{"0x10de", "NVIDIA", "install NVIDIA's driver with libnvidia-opencl.so.1 (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute-VERSION); " +
		"start a container with --gpus all and the capability compute"},
	{"0x1002", "AMD", "install ROCm's OpenCL runtime (rocm-opencl-runtime), or Mesa's (mesa-opencl-icd) and set RUSTICL_ENABLE=radeonsi; " +
		"join the group render"},
	{"0x8086", "Intel", "install intel-opencl-icd (Fedora and Arch: intel-compute-runtime); join the group render"},
}

// advise says what to do about the attempts. It finds GPUs in root's sysfs.
func advise(attempts []cl.Attempt, devices []cleat.DeviceInfo, root fs.FS) (lines []string) {
	for _, a := range attempts {
		if errors.Is(a.Err, errors.ErrUnsupported) {
			return []string{"This binary cannot use drivers. Build it without the tag cleat_static, for 64-bit Linux, macOS or Windows."}
		}
		if line := adviseOn(a); line != "" {
			lines = append(lines, line)
		}
	}
	has := func(kinds ...cleat.DeviceKind) bool {
		return slices.ContainsFunc(devices, func(d cleat.DeviceInfo) bool { return slices.Contains(kinds, d.Kind) })
	}
	noDriver := !has(cleat.GPU, cleat.CPU, cleat.Accelerator)
	if noDriver {
		lines = append(lines, "No OpenCL driver has a device.")
	}
	if runtime.GOOS != "linux" {
		if noDriver && runtime.GOOS == "windows" {
			lines = append(lines, "Install the GPU vendor's graphics driver, which includes OpenCL.")
		}
		return lines
	}
	present := pciGPUs(root)
	for _, v := range gpuVendors {
		switch {
		case has(cleat.GPU):
		case present[v.pci]:
			lines = append(lines, fmt.Sprintf("This machine has an %s GPU without a working driver: %s.", v.name, v.install))
		case noDriver:
			lines = append(lines, fmt.Sprintf("For an %s GPU: %s.", v.name, v.install))
		}
	}
	if noDriver {
		lines = append(lines, "For the CPU: install PoCL (Debian and Ubuntu: pocl-opencl-icd; Fedora and Arch: pocl).")
	}
	return lines
}

func adviseOn(a cl.Attempt) string {
	switch {
	case loadguard.PassedOver(a.Err):
		return fmt.Sprintf("%s is broken: update or reinstall that driver, or remove it.", a.Library)
	case a.Err != nil && (a.Source == "CLEAT_OPENCL_LIBRARY" || strings.HasPrefix(a.Source, "OCL_ICD_")):
		return fmt.Sprintf("Correct or unset %s, which names %s.", a.Source, a.Library)
	case errors.Is(a.Err, fs.ErrNotExist) && a.Library != "" && strings.HasSuffix(a.Source, ".icd"):
		return fmt.Sprintf("%s names a library that is not installed: reinstall that driver, or delete the file.", a.Source)
	case a.Err != nil && strings.Contains(a.Err.Error(), "cannot open shared object"):
		return fmt.Sprintf("%s needs another library: ldd on it shows which.", a.Library)
	case a.Err == nil && a.Devices == 0:
		return fmt.Sprintf("%s loads but has no device: check its kernel module, and your access to /dev/dri, /dev/kfd or /dev/nvidia*.", a.Library)
	}
	return ""
}

// pciGPUs returns the vendors of the machine's display controllers.
func pciGPUs(root fs.FS) map[string]bool {
	vendors := map[string]bool{}
	dirs, _ := fs.Glob(root, "sys/bus/pci/devices/*") // the pattern is valid
	for _, dir := range dirs {
		class, err1 := fs.ReadFile(root, dir+"/class")
		vendor, err2 := fs.ReadFile(root, dir+"/vendor")
		if err1 == nil && err2 == nil && strings.HasPrefix(string(class), "0x03") {
			vendors[strings.TrimSpace(string(vendor))] = true
		}
	}
	return vendors
}
