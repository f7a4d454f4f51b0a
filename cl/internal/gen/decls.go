package main

import (
	"fmt"
	"regexp"
	"strings"
)

// invalid maps each handle type to the error for a bad one.
var invalid = map[string]string{
	"cl_platform_id": "INVALID_PLATFORM", "cl_device_id": "INVALID_DEVICE", "cl_context": "INVALID_CONTEXT",
	"cl_command_queue": "INVALID_COMMAND_QUEUE", "cl_mem": "INVALID_MEM_OBJECT", "cl_program": "INVALID_PROGRAM",
	"cl_kernel": "INVALID_KERNEL", "cl_event": "INVALID_EVENT", "cl_sampler": "INVALID_SAMPLER",
}

func writeTypes(s *source, r *registry) error {
	s.line("import \"structs\"\n")
	for _, t := range r.Types {
		switch {
		case invalid[t.Name] != "":
			s.line("// %s is the handle %s. Zero is null.\ntype %[1]s uintptr\n", goType(t.Name), t.Name)
		case t.Category == "define" && r.coreTypes[t.Name] && scalars[t.Name] == "" && scalars[t.Type] != "":
			s.line("// %s is %s.\ntype %[1]s %[3]s\n", goType(t.Name), t.Name, scalars[t.Type])
		case t.Category == "struct" && r.coreTypes[t.Struct]:
			s.line("// %s is %s.\ntype %[1]s struct {\n_ structs.HostLayout", goType(t.Struct), t.Struct)
			for _, m := range t.Members {
				s.line("%s", field(m))
			}
			s.line("}\n")
		}
	}
	return nil
}

func field(m decl) string {
	if m.Name == "" { // the union in cl_image_desc, of two names for one handle
		return "MemObject Mem"
	}
	if _, size, ok := strings.Cut(m.text(), "[CL_"); ok {
		return exported(m.Name) + " [" + size + goType(m.Type)
	}
	return exported(m.Name) + " " + goType(m.Type)
}

// notConstant holds the values that a Go constant cannot have.
var notConstant = map[string]bool{"CL_NAN": true, "CL_INFINITY": true, "CL_HUGE_VAL": true, "CL_HUGE_VALF": true}

var (
	cast   = regexp.MustCompile(`\(cl_\w+\) ?`)
	suffix = regexp.MustCompile(`(0x[[:xdigit:]]+|\d)(U|U?LL)\b|(\.[\de+-]+)f$`)
)

func (e enum) goValue() string {
	switch {
	case e.Bit != "":
		return "1 << " + e.Bit
	case e.Value == "SIZE_MAX":
		return "^uint(0)"
	}
	v := suffix.ReplaceAllString(cast.ReplaceAllString(e.Value, ""), "$1$3")
	if strings.HasPrefix(v, "(") {
		v = v[1 : len(v)-1]
	}
	return strings.ReplaceAll(v, "CL_", "")
}

func writeConstants(s *source, r *registry) error {
	var names source
	seen := map[string]bool{}
	for _, g := range r.Groups {
		if len(g.Enums) == 0 {
			continue
		}
		s.line("// The registry's group %s.\nconst (", g.Name)
		for _, e := range g.Enums {
			name, value := strings.TrimPrefix(e.Name, "CL_"), e.goValue()
			switch {
			case notConstant[e.Name]:
			case value == "":
				return fmt.Errorf("%s has no value", e.Name)
			case strings.HasPrefix(g.Name, "ErrorCodes") && e.Name != "CL_SUCCESS":
				s.line("%s Error = %s", name, value)
				if !seen[value] {
					names.line("%s: %q,", name, e.Name)
				}
				seen[value] = true
			default:
				s.line("%s = %s", name, value)
			}
		}
		s.line(")\n")
	}
	s.line("var errorNames = map[Error]string{\n%s}", names.String())
	return nil
}
