package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// lastVersion is the newest OpenCL whose functions have dispatch slots here.
const lastVersion = "3.0"

type registry struct {
	Types []struct {
		decl
		Category string `xml:"category,attr"`
		Struct   string `xml:"name,attr"`
		Members  []decl `xml:"member"`
	} `xml:"types>type"`
	Groups []struct {
		Name  string `xml:"name,attr"`
		Enums []enum `xml:"enum"`
	} `xml:"enums"`
	Commands []command `xml:"commands>command"`
	Features []struct {
		Number   string  `xml:"number,attr"`
		Types    []named `xml:"require>type"`
		Commands []named `xml:"require>command"`
	} `xml:"feature"`

	core      []command // in the order of their versions
	coreTypes map[string]bool
}

type named struct {
	Name string `xml:"name,attr"`
}

type enum struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
	Bit   string `xml:"bitpos,attr"`
}

type command struct {
	Proto  decl   `xml:"proto"`
	Params []decl `xml:"param"`
	since  string
}

// A decl is a C declaration with its name and base type marked up.
type decl struct {
	XML  string `xml:",innerxml"`
	Type string `xml:"type"`
	Name string `xml:"name"`
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (d decl) text() string {
	return strings.Join(strings.Fields(tag.ReplaceAllString(d.XML, "")), " ")
}

func (d decl) stars() int { return strings.Count(d.text(), "*") + strings.Count(d.text(), "[") }

func (d decl) isConst() bool { return strings.HasPrefix(d.text(), "const ") }

func readRegistry(path string) (*registry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := &registry{coreTypes: map[string]bool{}}
	if err := xml.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, f := range r.Features {
		if f.Number > lastVersion {
			continue
		}
		for _, t := range f.Types {
			r.coreTypes[t.Name] = true
		}
		for _, want := range f.Commands {
			i := slices.IndexFunc(r.Commands, func(c command) bool { return c.Proto.Name == want.Name })
			if i < 0 {
				return nil, fmt.Errorf("%s: %s is not declared", path, want.Name)
			}
			r.Commands[i].since = f.Number
			r.core = append(r.core, r.Commands[i])
		}
	}
	if len(r.core) == 0 {
		return nil, fmt.Errorf("%s is not the OpenCL registry", path)
	}
	return r, nil
}

var scalars = map[string]string{
	"char": "byte", "size_t": "uint", "intptr_t": "int", "cl_bool": "bool",
	"cl_int": "int32", "cl_uint": "uint32", "cl_ulong": "uint64",
	"cl_bitfield": "uint64", "cl_properties": "uint64",
}

func goType(c string) string {
	if t, ok := scalars[c]; ok {
		return t
	}
	return exported(strings.TrimPrefix(c, "cl_"))
}

// exported turns svm_mem_flags into SVMMemFlags.
func exported(c string) string {
	words := strings.Split(c, "_")
	for i, w := range words {
		n := 1
		if w == "id" || w == "svm" || w == "fp" {
			n = len(w)
		}
		words[i] = strings.ToUpper(w[:n]) + w[n:]
	}
	return strings.Join(words, "")
}

// unexported turns host_ptr into hostPtr.
func unexported(c string) string {
	head, tail, ok := strings.Cut(c, "_")
	if !ok {
		return c
	}
	return head + exported(tail)
}
