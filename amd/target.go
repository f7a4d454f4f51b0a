package amd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// isaPrefix turns a target ID into comgr's name for it.
const isaPrefix = "amdgcn-amd-amdhsa--"

// A Target is a processor that comgr compiles for.
type Target struct {
	Name string // such as "gfx1030"
	// Features may be fixed as on or off after the name, as in "gfx90a:xnack-".
	Features []string
	// Properties are as comgr names and reports them, such as "LocalMemorySize"
	// and "AddressableNumVGPRs".
	Properties map[string]string
}

// Targets lists the processors, in comgr's order.
func (c *Compiler) Targets() ([]Target, error) {
	list, err := c.targets()
	list = slices.Clone(list)
	for i, t := range list {
		list[i] = Target{t.Name, slices.Clone(t.Features), maps.Clone(t.Properties)}
	}
	return list, err
}

func (c *Compiler) readTargets() (list []Target, err error) {
	const metadataMap = 2
	err = c.with(func(s *session) {
		for i := range s.get("get_isa_count") {
			isa := s.get("get_isa_name", i)
			t := Target{Name: strings.TrimPrefix(dynlib.GoString(isa), isaPrefix), Properties: map[string]string{}}
			s.each(s.own("get_isa_metadata", "destroy_metadata", isa), func(key string, value handle) {
				if s.get("get_metadata_kind", value) != metadataMap {
					t.Properties[key] = s.text(value)
				} else if key == "Features" {
					s.each(value, func(feature string, _ handle) { t.Features = append(t.Features, feature) })
				}
			})
			slices.Sort(t.Features)
			list = append(list, t)
		}
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

// visit is the innermost iteration in progress.
var visit func(key, value handle)

var visitEntry = callback(func(key, value, _ uintptr) uintptr { visit(key, value); return 0 })

// each visits a map of metadata. The library owns the nodes that it passes.
func (s *session) each(node handle, f func(key string, value handle)) {
	outer := visit
	defer func() { visit = outer }()
	visit = func(key, value handle) { f(s.text(key), value) }
	s.call("iterate_map_metadata", node, visitEntry(), 0)
}

// text returns a node of metadata if it is a string.
func (s *session) text(node handle) string {
	const metadataString = 1
	if s.get("get_metadata_kind", node) != metadataString {
		return ""
	}
	return strings.TrimRight(string(s.read("get_metadata_string", node)), "\x00")
}

// isa checks a target ID, and returns comgr's name for it.
func (c *Compiler) isa(id string) (string, error) {
	list, err := c.targets()
	if err != nil {
		return "", err
	}
	parts := strings.Split(id, ":")
	i := slices.IndexFunc(list, func(t Target) bool { return t.Name == parts[0] })
	if i < 0 {
		var names []string
		for _, t := range list {
			names = append(names, t.Name)
		}
		return "", fmt.Errorf("unknown target %q: comgr %s has %s", id, c.Version(), strings.Join(names, ", "))
	}
	left := slices.Clone(list[i].Features)
	for _, part := range parts[1:] {
		at := slices.IndexFunc(left, func(feature string) bool { return part == feature+"+" || part == feature+"-" })
		if at < 0 {
			return "", fmt.Errorf("unknown target %q: the features of %s are %q, each named once with + or -", id, parts[0], list[i].Features)
		}
		left = slices.Delete(left, at, at+1)
	}
	slices.Sort(parts[1:])
	return isaPrefix + strings.Join(parts, ":"), nil
}
