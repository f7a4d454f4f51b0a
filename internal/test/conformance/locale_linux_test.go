package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// libc calls a function of the C library with strings and numbers.
func libc(name string, args ...any) uintptr {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var words []uintptr
	for _, a := range args {
		switch a := a.(type) {
		case int:
			words = append(words, uintptr(a))
		case string:
			text := unsafe.StringData(a + "\x00")
			pinner.Pin(text)
			words = append(words, uintptr(unsafe.Pointer(text)))
		}
	}
	return dynlib.Library(0).Func(name).Call(words)
}

func TestCommaDecimalLocale(t *testing.T) {
	if !dynlib.Supported {
		t.Skip("this build has no C library")
	}
	dir := t.TempDir()
	source := filepath.Join(dir, "comma.txt")
	Check(t, os.WriteFile(source, []byte("LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n"), 0o600))
	// It complains of the categories that are left out, and writes this one.
	log, _ := exec.Command(testenv.Tool(t, "localedef"), "-c", "-f", "/dev/null", "-i", source, filepath.Join(dir, "comma")).CombinedOutput()

	const lcNumeric = 1
	t.Setenv("LOCPATH", dir)
	if libc("setlocale", lcNumeric, "comma") == 0 {
		t.Skipf("cannot make a locale: %s", log)
	}
	defer libc("setlocale", lcNumeric, "C")
	decimalPoint := *(*uintptr)(dynlib.Pointer(libc("localeconv")))
	Equal(t, []string{dynlib.GoString(decimalPoint)}, ",")

	onEveryDevice(t, func(r *rig) {
		// The unused define is new to a driver's cache.
		src := cleat.Text(`kernel void k(global int *out) { out[0] = 2.5f * out[1] + 100 * (1.25f + HALF); }`)
		Equal(r, r.result(src, 2, cleat.Define("HALF", float32(0.5)), cleat.Define("NOW", time.Now().UnixNano())), 175, 0)
	})
}
