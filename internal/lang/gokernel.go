package lang

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A kernel in Go reaches every device as OpenCL C. That text is stored in users'
// bindings and bundles, and describes itself by the names in this file, so they
// never change:
//
//	func Sum(it kern.Item, tile kern.Local[float32], x []float32, n int)
//	kernel void cleat_go1_Sum(local float *g_tile, long len_tile, global const float *g_x, long len_x, long g_n, global go_fault *fault)
const (
	GoKernelPrefix = "cleat_go1_"
	GoParamPrefix  = "g_"
	GoLengthPrefix = "len_" // the elements of the parameter before it
	// GoSamplerPrefix starts the name of a kern.Sampler, which is a struct like any other.
	GoSamplerPrefix = "sampler_"
	// GoFaultParam comes last, and points to a [GoFaultRecord]. A compiler that defines
	// GoChecksMacro makes the checks itself, and finds an int called GoNoFaultParam there.
	GoFaultParam   = "fault"
	GoNoFaultParam = "no_fault"
	GoChecksMacro  = "__CLEAT_CHECKS__"
	// Go rounds the quotient and the square root of a float32 correctly. A compiler that
	// does not is given ExactDivisionFlag, or else GoLooseDivisionMacro, with which the
	// text sees to that itself.
	ExactDivisionFlag    = "-cl-fp32-correctly-rounded-divide-sqrt"
	GoLooseDivisionMacro = "__CLEAT_LOOSE_DIVISION__"
	// GoSmallMark is in a text whose kernels surely fit 64 registers of a GPU.
	GoSmallMark = "\n// Its kernels are small.\n"
	// GoDoubleMark and "FILE:LINE" end a text that a device without doubles cannot run.
	GoDoubleMark = "\n// It needs float64 at "
)

// HasGoKernels reports whether OpenCL C text or a SPIR-V module stands for kernels in Go.
func HasGoKernels(source []byte) bool { return strs.Contains(string(source), GoKernelPrefix) }

// HasGoKernels reports whether the kernels were written in Go.
func (s Signatures) HasGoKernels() bool {
	for name := range s {
		if !strs.HasPrefix(name, GoKernelPrefix) {
			return false
		}
	}
	return len(s) > 0
}

// EscapeGoName spells a Go identifier with the letters of C. After a prefix, it is
// a name that no compiler has taken.
func EscapeGoName(name string) string {
	var b bytes.Buffer
	for i, r := range name {
		if r >= utf8.RuneSelf || strs.HasPrefix(name[i:], "_U") {
			fmt.Fprintf(&b, "_U%06X", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// GoName returns the identifier that follows a prefix, or else the name as it is.
func GoName(name, prefix string) (string, bool) {
	rest, ok := strs.CutPrefix(name, prefix)
	if !ok {
		return name, false
	}
	var b bytes.Buffer
	for {
		plain, code, escaped := strings.Cut(rest, "_U")
		b.WriteString(plain)
		if !escaped {
			return b.String(), true
		}
		digits := min(len(code), 6)
		r, err := strconv.ParseUint(code[:digits], 16, 31)
		if err != nil {
			return name, false
		}
		b.WriteRune(rune(r))
		rest = code[digits:]
	}
}

// GoParamName returns the name in Go of a parameter of the text, unless the text added it.
func GoParamName(name string) (_ string, declared bool) {
	if strs.HasPrefix(name, GoSamplerPrefix) {
		return GoName(name, GoSamplerPrefix)
	}
	return GoName(name, GoParamPrefix)
}

// A GoFaultRecord is where a kernel in Go tells of its first panic, on a device
// that does not make the checks itself. It starts as zeros.
type GoFaultRecord struct {
	Claimed int32 // not 0 after a panic
	_       int32
	A, B    int64
	Item    [3]int64
	// Text has the kernel's name in Go, a newline, a [GoSite] and a NUL.
	Text [976]byte
}

// Fault returns what the record tells of, or nil.
func (r *GoFaultRecord) Fault() *Fault {
	if r.Claimed == 0 {
		return nil
	}
	text, _, _ := strings.Cut(string(r.Text[:]), "\x00")
	kernel, site, _ := strings.Cut(text, "\n")
	return GoSite(site).Fault(kernel, [3]int{int(r.Item[0]), int(r.Item[1]), int(r.Item[2])}, r.A, r.B)
}

// A GoSite describes a place where Go could panic, in lines: "FILE:LINE"; a key of
// goPanics, or "panic", "barrier" or "lanes"; the user's own "FILE:LINE" that led there, if the
// first is a library's; and the text that was given to panic. It is short, since drivers have
// little constant memory. A check adds two numbers to it.
type GoSite string

// goPanics has the wording of Go's run time, where $A and $B stand for the check's
// numbers. Some have another for a negative A. A key that starts with an extra u reads
// A as unsigned.
var goPanics = [...]struct{ key, text, negative string }{
	{"index", "index out of range [$A] with length $B", "index out of range [$A]"},
	{"cap", "slice bounds out of range [:$A] with capacity $B", "slice bounds out of range [:$A]"},
	{"len", "slice bounds out of range [:$A] with length $B", "slice bounds out of range [:$A]"},
	{"low", "slice bounds out of range [$A:$B]", "slice bounds out of range [$A:]"},
	{"cap3", "slice bounds out of range [::$A] with capacity $B", "slice bounds out of range [::$A]"},
	{"len3", "slice bounds out of range [::$A] with length $B", "slice bounds out of range [::$A]"},
	{"high3", "slice bounds out of range [:$A:$B]", "slice bounds out of range [:$A:]"},
	{"low3", "slice bounds out of range [$A:$B:]", "slice bounds out of range [$A::]"},
	{"array", "cannot convert slice with length $A to array or pointer to array with length $B", ""},
	{"make", "makeslice: cap out of range", "makeslice: len out of range"},
	{"divide", "integer divide by zero", ""},
	{"overflow", "integer overflow", ""},
	{"shift", "negative shift amount", ""},
	{"nil", "invalid memory address or nil pointer dereference", ""},
	{"yield", "range function continued iteration after function for loop body returned false", ""},
	{"pixel", "pixel coordinate out of range [$A] with size $B", ""},
	{"int", "$A", ""},
}

// Fault returns the fault of a work-item that failed the site's check.
func (s GoSite) Fault(kernel string, item [3]int, a, b int64) *Fault {
	where, rest, _ := strings.Cut(string(s), "\n")
	key, rest, _ := strings.Cut(rest, "\n")
	caller, detail, _ := strings.Cut(rest, "\n")
	key, unsigned := strs.CutPrefix(key, "u")
	for _, p := range goPanics {
		if p.key != key {
			continue
		}
		text, first := p.text, strconv.FormatInt(a, 10)
		if unsigned {
			first = strconv.FormatUint(uint64(a), 10)
		} else if a < 0 && p.negative != "" {
			text = p.negative
		}
		detail = strings.Replace(strings.Replace(text, "$A", first, 1), "$B", strconv.FormatInt(b, 10), 1)
	}
	if caller != "" {
		detail += " (called from " + caller + ")"
	}
	f := &Fault{Kind: Panic, Kernel: kernel, Access: Access{WorkItem: item}, Detail: detail}
	switch key {
	case "barrier":
		f.Kind, f.Detail = DivergentBarrier, BarrierDetail+detail
	case "lanes":
		f.Kind, f.Detail = DivergentBarrier, SubGroupDetail+detail
	}
	if colon := strings.LastIndexByte(where, ':'); colon >= 0 {
		f.Pos.File = where[:colon]
		f.Pos.Line, _ = strconv.Atoi(where[colon+1:]) // a damaged record leaves it 0
	}
	return f
}
