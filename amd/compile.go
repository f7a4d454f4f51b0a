package amd

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// A Stage is a form that a program takes on its way to the GPU.
type Stage int

// The stages, in order.
const (
	Source     Stage = iota // OpenCL C
	Bitcode                 // LLVM's, with the built-in functions linked in
	Assembly                // text
	Object                  // a relocatable code object
	Executable              // a code object that a driver loads
)

// String returns the stage's name in lower case.
func (s Stage) String() string {
	if s < Source || s > Executable {
		return fmt.Sprintf("Stage(%d)", int(s))
	}
	return [...]string{"source", "bitcode", "assembly", "object", "executable"}[s]
}

// ErrCompile is wrapped by the error for input that does not compile.
var ErrCompile = errors.New("build failed")

// An action is an amd_comgr_action_kind_t in comgr 2.x and in 3.x.
type action [2]uintptr

var (
	compileSource  = action{15, 12} // with the device libraries
	linkBitcode    = action{4, 3}
	generateObject = action{6, 4}
	generateText   = action{7, 5}
	linkExecutable = action{9, 7}
	assemble       = action{10, 8}
)

// forms gives each stage's amd_comgr_data_kind_t, and a name whose extension
// tells clang what the data is.
var forms = [...]struct {
	kind uintptr
	name string
}{
	Source: {1, "source.cl"}, Bitcode: {6, "source.bc"}, Assembly: {1, "source.s"},
	Object: {7, "source.o"}, Executable: {8, "source.so"},
}

const logKind = 5

// Compile takes input from one stage to a later one, for a target such as
// "gfx1030" or "gfx90a:xnack-". The log has the compiler's messages, whether it
// succeeds or not.
//
// Each option is one of clang's arguments, such as "-DTILE=16", "-Iinclude",
// "-cl-std=CL2.0" or "-mwavefrontsize64"; from an Object they are the linker's.
// The defaults are OpenCL C 1.2 and -O3.
func (c *Compiler) Compile(target string, input []byte, from, to Stage, options ...string) (output []byte, log string, err error) {
	if from < Source || to > Executable || from >= to {
		return nil, "", fmt.Errorf("cannot compile from %v to %v", from, to)
	}
	if i := slices.IndexFunc(options, func(o string) bool { return strings.ContainsRune(o, 0) }); i >= 0 {
		return nil, "", fmt.Errorf("option %q has a NUL byte", options[i])
	}
	j := job{options: options, linkOptions: from == Object}
	if j.isa, err = c.isa(target); err != nil {
		return nil, "", err
	}
	for output = input; from < to && err == nil; {
		err = c.with(func(s *session) { output, from = j.step(s, output, from, to) })
	}
	if err != nil {
		output = nil
	}
	return output, j.log.String(), err
}

type job struct {
	isa         string
	options     []string
	linkOptions bool
	log         strings.Builder
}

// step advances data by one stage, or by two where assembly is not wanted.
func (j *job) step(s *session, data []byte, from, to Stage) ([]byte, Stage) {
	// Every step gets the options, and each uses only some.
	options := append([]string{"-O3", "-Wno-unused-command-line-argument"}, j.options...)
	actions, next := []action{assemble}, from+1
	switch {
	case from == Source:
		data = append([]byte(prelude()), bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))...)
		actions, options = []action{compileSource, linkBitcode}, append(sourceOptions(options), options...)
	case from == Bitcode && to == Assembly:
		actions = []action{generateText}
	case from == Bitcode:
		actions, next = []action{generateObject}, Object
	case from == Object:
		if actions, options = []action{linkExecutable}, nil; j.linkOptions {
			options = j.options
		}
	}
	set := s.dataSet(data, from)
	for _, a := range actions {
		set = j.run(s, a, set, options)
	}
	return bytes.Join(s.contents(set, forms[next].kind), nil), next
}

// sourceOptions returns what AMD's driver adds to a user's options, and what
// the prelude needs.
func sourceOptions(user []string) []string {
	options := []string{"-cl-kernel-arg-info", "-D__IMAGE_SUPPORT__=1", "-Xclang", "-fdeclare-opencl-builtins"}
	if !slices.ContainsFunc(user, func(o string) bool { return strings.EqualFold(o, "-cl-std=CL3.0") }) {
		return append(options, "-D__OPENCL_VERSION__=200")
	}
	features := "images 3d_image_writes read_write_images generic_address_space program_scope_global_variables subgroups"
	return append(options, "-D__OPENCL_VERSION__=300",
		"-Xclang", "-cl-ext=+__opencl_c_"+strings.ReplaceAll(features, " ", ",+__opencl_c_"))
}

// run performs an action, and returns the set of its results.
func (j *job) run(s *session, a action, input handle, options []string) handle {
	const openCL12 = 1 // -cl-std overrides it
	if a == linkBitcode {
		options = nil // it is not clang, and refuses what it does not know
	}
	list := make([]uintptr, len(options)+1)
	for i, o := range options {
		list[i] = s.String(o)
	}
	info := s.own("create_action_info", "destroy_action_info")
	s.call("action_info_set_isa_name", info, s.String(j.isa))
	s.call("action_info_set_language", info, openCL12)
	s.call("action_info_set_option_list", info, dynlib.Addr(&s.Frame, &list[0]), uintptr(len(options)))
	s.call("action_info_set_logging", info, 1)
	results := s.own("create_data_set", "destroy_data_set")
	outcome := s.try("do_action", a[s.c.major-2], info, input, results)
	log := string(bytes.Join(s.contents(results, logKind), nil))
	j.log.WriteString(log)
	switch {
	case outcome == 0 || s.err != nil:
	case outcome == failed:
		s.err = fmt.Errorf("%w: %s", ErrCompile, firstError(log))
	default:
		s.err = fmt.Errorf("amd_comgr_do_action: %w", outcome)
	}
	return results
}

func firstError(log string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(strings.ToLower(line), "error") {
			return strings.TrimSpace(line)
		}
	}
	return "the log names no error"
}

// dataSet returns a set that holds a copy of data.
func (s *session) dataSet(data []byte, stage Stage) handle {
	item := s.own("create_data", "release_data", forms[stage].kind)
	s.call("set_data", item, uintptr(len(data)), s.Bytes(data))
	s.call("set_data_name", item, s.String(forms[stage].name))
	set := s.own("create_data_set", "destroy_data_set")
	s.call("data_set_add", set, item)
	return set
}

// contents copies a set's data of one kind.
func (s *session) contents(set handle, kind uintptr) (list [][]byte) {
	for i := range s.get("action_data_count", set, kind) {
		list = append(list, s.read("get_data", s.own("action_data_get_data", "release_data", set, kind, i)))
	}
	return list
}
