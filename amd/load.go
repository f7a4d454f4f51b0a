package amd

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// A Compiler is a loaded comgr. It is safe from many goroutines, though calls
// into the library take turns. It is never unloaded.
type Compiler struct {
	library      string
	major, minor int
	funcs        map[string]dynlib.Func
	targets      func() ([]Target, error)
}

// functions are those that the package calls, without their prefix.
var functions = []string{
	"get_version", "get_isa_count", "get_isa_name", "get_isa_metadata",
	"get_metadata_kind", "get_metadata_string", "iterate_map_metadata", "destroy_metadata",
	"create_data", "release_data", "set_data", "set_data_name", "get_data",
	"create_data_set", "destroy_data_set", "data_set_add", "action_data_count", "action_data_get_data",
	"create_action_info", "destroy_action_info", "action_info_set_isa_name", "action_info_set_language",
	"action_info_set_option_list", "action_info_set_logging", "do_action",
	"create_disassembly_info", "destroy_disassembly_info", "disassemble_instruction",
}

// Load loads the first of the named libraries that is comgr 2.x or 3.x. A name
// is a path, or is looked for as the system does.
//
// With no names it loads $CLEAT_COMGR_LIBRARY if that is set. Otherwise it tries
// comgr's usual names, and then looks under $ROCM_PATH, $CONDA_PREFIX and
// /opt/rocm, or on Windows under $HIP_PATH.
func Load(names ...string) (*Compiler, error) {
	if !dynlib.Supported {
		return nil, fmt.Errorf("loading AMD's compiler: %w", dynlib.ErrUnsupported)
	}
	if len(names) == 0 {
		names = defaultNames()
	}
	var errs []error
	for _, name := range names {
		c, err := open(name)
		if err == nil {
			return c, nil
		}
		errs = append(errs, fmt.Errorf("  %s: %w", name, err))
	}
	return nil, fmt.Errorf("cannot load AMD's compiler, comgr. Tried:\n%w\n%s", errors.Join(errs...), advice)
}

const advice = "Install libamd-comgr2 or libamd-comgr3 (Debian, Ubuntu), rocm-comgr (Fedora, conda-forge) " +
	"or AMD's HIP SDK (Windows), or set CLEAT_COMGR_LIBRARY to the library's path"

func defaultNames() []string {
	if name := dynlib.Getenv("CLEAT_COMGR_LIBRARY"); name != "" {
		return []string{name}
	}
	files, folder := []string{"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"}, "lib"
	roots := []string{dynlib.Getenv("ROCM_PATH"), dynlib.Getenv("CONDA_PREFIX"), "/opt/rocm"}
	if runtime.GOOS == "windows" {
		files, folder = []string{"amd_comgr_3.dll", "amd_comgr_2.dll", "amd_comgr.dll"}, "bin"
		roots = []string{dynlib.Getenv("HIP_PATH")}
	}
	names := append([]string(nil), files...)
	for _, root := range roots {
		for _, file := range files {
			if root != "" {
				names = append(names, filepath.Join(root, folder, file))
			}
		}
	}
	return names
}

// loaded has each library by name, since every load takes a namespace.
var loaded = map[string]*Compiler{}

func open(name string) (*Compiler, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return nil, dynlib.ErrNotFound
	}
	c := &Compiler{library: name, funcs: map[string]dynlib.Func{}}
	c.targets = sync.OnceValues(c.readTargets)
	err := c.with(func(s *session) {
		if known, ok := loaded[name]; ok {
			c = known
			return
		}
		// comgr brings a clang of its own. If a driver such as PoCL has another on
		// the same LLVM, that ends the process over options registered twice.
		var lib dynlib.Library
		if lib, s.err = dynlib.OpenApart(name); s.err != nil {
			return
		}
		if s.err = c.bind(s, lib); s.err != nil {
			_ = lib.Close() // the first failure is the one to report
			return
		}
		loaded[name] = c
	})
	return c, err
}

func (c *Compiler) bind(s *session, lib dynlib.Library) error {
	for _, f := range functions {
		if c.funcs[f] = lib.Func("amd_comgr_" + f); c.funcs[f] == 0 {
			return fmt.Errorf("it has no amd_comgr_%s", f)
		}
	}
	c.funcs["get_version"].Call([]uintptr{dynlib.Addr(&s.Frame, &c.major), dynlib.Addr(&s.Frame, &c.minor)})
	if c.major != 2 && c.major != 3 {
		// The numbers of its actions change with the major version.
		return fmt.Errorf("it is version %s, not 2.x or 3.x: %w", c.Version(), errors.ErrUnsupported)
	}
	return nil
}

// Library returns the name under which the library was loaded.
func (c *Compiler) Library() string { return c.library }

// Version returns the version of comgr's interface, such as "2.4".
func (c *Compiler) Version() string { return fmt.Sprintf("%d.%d", c.major, c.minor) }
