package main

import (
	"fmt"
	"slices"
	"strings"
)

// special lists the functions that special.go defines.
var special = []string{
	"GetPlatformIDs", "CreateProgramWithSource", "CreateProgramWithBinary", "EnqueueNativeKernel",
	"GetExtensionFunctionAddress", "GetExtensionFunctionAddressForPlatform",
}

// owners gives the object that chooses the driver, and the error for a bad
// one, where that is not the first parameter.
var owners = map[string]string{
	"CreateContext":         "first(devices), INVALID_VALUE",
	"CreateContextFromType": "platformIn(properties), INVALID_PLATFORM",
	"WaitForEvents":         "first(eventList), INVALID_VALUE",
	"UnloadCompiler":        "platformIn(nil), INVALID_PLATFORM",
}

// copied gives the size of the untyped memory that frequent calls pass by
// copy, so that it need not be on the heap.
var copied = map[string]string{
	"SetKernelArg.arg_value":            "argSize",
	"GetEventInfo.param_value":          "paramValueSize",
	"GetEventProfilingInfo.param_value": "paramValueSize",
}

// closures gives a callback's Go type and adapter, by its first C parameter.
var closures = map[string][2]string{
	"const char*":      {"func(errinfo string, privateInfo []byte)", "noticeClosure"},
	"cl_event":         {"func(event Event, status int32)", "eventClosure"},
	"cl_command_queue": {"func(queue CommandQueue, svmPointers []unsafe.Pointer)", "freeClosure"},
	"cl_context":       {"func(Context)", "objectClosure"},
	"cl_mem":           {"func(Mem)", "objectClosure"},
	"cl_program":       {"func(Program)", "objectClosure"},
}

// These pass an argument by copy. They are spelled out, since a generic helper leaves
// a record of its own at each use.
const (
	copyOfValue = "uintptr(f.copyOf(unsafe.Pointer(%[1]s), unsafe.Sizeof(*%[1]s)))"
	copyOfSlice = "f.copyList(unsafe.Pointer(unsafe.SliceData(%[1]s)), len(%[1]s), unsafe.Sizeof(%[1]s[0]))"
)

func (c command) goName() string { return strings.TrimPrefix(c.Proto.Name, "cl") }

// A wrapper collects the parts of one Go function.
type wrapper struct {
	command
	params  []string // Go parameters
	args    []string // C arguments
	checks  []string // conditions for INVALID_VALUE
	before  []string
	after   []string
	counted string // the slice that the latest count belongs to
	status  string // the expression of the error
}

func (w *wrapper) add(name, typ, argFormat string) {
	w.params = append(w.params, name+" "+typ)
	w.args = append(w.args, fmt.Sprintf(argFormat, name))
}

func (w *wrapper) param(i int) error {
	p := w.Params[i]
	name := unexported(p.Name)
	switch {
	case strings.Contains(p.text(), "CL_CALLBACK"):
		return w.callback(p)
	case p.Name == "user_data":
		w.args = append(w.args, "c.key")
	case p.Name == "errcode_ret":
		w.args = append(w.args, "f.codeAddress()")
		w.status = strings.Replace(w.status, "(r)", "(uintptr(f.code))", 1)
	case p.Name == "work_dim":
		w.counted = "globalWorkSize"
		w.args = append(w.args, "uintptr(len(globalWorkSize))")
	case isCount(p):
		w.counted = unexported(w.Params[i+1].Name)
		w.args = append(w.args, "uintptr(len("+w.counted+"))")
	case p.stars() > 0:
		w.pointer(p)
	case p.Type == "cl_bool":
		w.add(name, "bool", "boolean(%s)")
	default:
		w.add(name, goType(p.Type), "uintptr(%s)")
	}
	return nil
}

func isCount(p decl) bool { return p.stars() == 0 && strings.HasPrefix(p.Name, "num_") }

func (w *wrapper) callback(p decl) error {
	_, params, _ := strings.Cut(p.text(), ")(")
	for first, c := range closures {
		if strings.HasPrefix(params, first+" ") {
			name := unexported(strings.TrimPrefix(p.Name, "pfn_"))
			w.params = append(w.params, name+" "+c[0])
			w.before = append(w.before, fmt.Sprintf("c := %s(%s)", c[1], name))
			w.args = append(w.args, "c.fn")
			w.status = "c.settle(" + w.status + ")"
			return nil
		}
	}
	return fmt.Errorf("%s: unknown callback %s", w.Proto.Name, p.text())
}

func (w *wrapper) pointer(p decl) {
	name, elem := unexported(p.Name), goType(p.Type)
	switch {
	case p.Type == "void" && p.stars() == 2:
		w.add(name, "[]unsafe.Pointer", "holdSlice(f, %s)")
	case p.Type == "void":
		w.untyped(p)
	case p.Type == "char" && p.stars() == 2:
		w.checks = append(w.checks, fmt.Sprintf("len(%s) != len(%s)", name, w.counted))
		w.add(name, "[]string", "f.texts(%s)")
	case p.Type == "char":
		w.add(name, "string", "f.text(%s)")
	case name == w.counted && !p.isConst():
		w.add(name, "[]"+elem, "holdSlice(f, %s)")
	case name == w.counted:
		w.add(name, "[]"+elem, copyOfSlice)
	case !p.isConst():
		w.before = append(w.before, fmt.Sprintf("%sOut := f.copyOf(unsafe.Pointer(%[1]s), unsafe.Sizeof(*%[1]s))", name))
		w.after = append(w.after, fmt.Sprintf("copyBytes(unsafe.Pointer(%s), %[1]sOut, unsafe.Sizeof(*%[1]s))", name))
		w.add(name, "*"+elem, "uintptr(%sOut)")
	case strings.HasSuffix(p.Name, "properties"):
		w.add(name, "[]"+elem, "terminated(f, %s)")
	case p.Name == "region" || strings.HasSuffix(p.Name, "origin"):
		w.add(name, "*[3]uint", copyOfValue)
	case p.Type == "size_t": // an optional companion of the counted slice
		w.checks = append(w.checks, fmt.Sprintf("len(%s) != 0 && len(%[1]s) != len(%s)", name, w.counted))
		w.add(name, "[]uint", copyOfSlice)
	default:
		w.add(name, "*"+elem, copyOfValue)
	}
}

func (w *wrapper) untyped(p decl) {
	name := unexported(p.Name)
	size, ok := copied[w.goName()+"."+p.Name]
	if !ok {
		w.add(name, "unsafe.Pointer", "f.hold(%s)")
		return
	}
	w.before = append(w.before, fmt.Sprintf("%sCopy := f.copyOf(%[1]s, uintptr(%s))", name, size))
	if !p.isConst() {
		w.after = append(w.after, fmt.Sprintf("copyBytes(%s, %[1]sCopy, uintptr(%s))", name, size))
	}
	w.add(name, "unsafe.Pointer", "uintptr(%sCopy)")
}

// results returns the Go result list, what precedes the error in an early
// return, and the final return.
func (w *wrapper) results() (list, zero, final string) {
	switch t := w.Proto.Type; {
	case w.goName() == "SVMAlloc":
		return "(unsafe.Pointer, error)", "nil, ", "dynlib.Pointer(r), f.finish(allocated(r))"
	case w.Proto.stars() > 0:
		return "(unsafe.Pointer, error)", "nil, ", "dynlib.Pointer(r), " + w.status
	case t == "void":
		return "error", "", "f.finish(SUCCESS)"
	case t == "cl_int":
		return "error", "", w.status
	default:
		return "(" + goType(t) + ", error)", "0, ", goType(t) + "(r), " + w.status
	}
}

func (w *wrapper) write(s *source) {
	owner, ok := owners[w.goName()]
	if !ok {
		owner = w.args[0] + ", " + invalid[w.Params[0].Type]
	}
	list, zero, final := w.results()
	s.line("// %s is %s (OpenCL %s).", w.goName(), w.Proto.Name, w.since)
	s.line("func %s(%s) %s {", w.goName(), strings.Join(w.params, ", "), list)
	if !ok && final == "f.finish(r)" && len(w.Params) == 1 && w.Params[0].stars() == 0 {
		s.line("return callOn(fn%s, %s)\n}\n", w.goName(), owner)
		return
	}
	s.line("f, err := begin(fn%s, %s)\nif err != nil {\nreturn %serr\n}", w.goName(), owner, zero)
	if len(w.checks) > 0 {
		s.line("if %s {\nf.end()\nreturn %sINVALID_VALUE\n}", strings.Join(w.checks, " || "), zero)
	}
	call := "f.call(" + strings.Join(w.args, ", ") + ")"
	if w.Proto.Type != "void" || w.Proto.stars() > 0 {
		call = "r := " + call
	}
	s.line("%s\nreturn %s\n}\n", strings.Join(slices.Concat(w.before, []string{call}, w.after), "\n"), final)
}

func writeFuncs(s *source, r *registry) error {
	s.line("import (\n\"unsafe\"\n\n\"github.com/cleat-go/cleat/internal/sys/dynlib\"\n)\n")
	for _, c := range r.core {
		if slices.Contains(special, c.goName()) {
			continue
		}
		w := wrapper{command: c, status: "f.finish(r)"}
		for i := range c.Params {
			if err := w.param(i); err != nil {
				return err
			}
		}
		w.write(s)
	}
	return nil
}
