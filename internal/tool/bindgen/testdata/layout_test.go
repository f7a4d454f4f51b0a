package user

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

// A structCase makes an argument of two structs, and a check of the second.
type structCase func() (cleat.AnyMem, func(t *testing.T, size int32) (leaves int))

func layout[T any](paths string) structCase {
	return func() (cleat.AnyMem, func(*testing.T, int32) int) {
		pair := make([]T, 2)
		return cleat.Out(pair), func(t *testing.T, size int32) int {
			root := reflect.ValueOf(&pair[1]).Elem()
			if root.Type().Size() != uintptr(size) {
				t.Errorf("%v has %d bytes in Go and %d on the device", root.Type(), root.Type().Size(), size)
			}
			for i, path := range strings.Fields(paths) {
				v := root
				for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
					v = part(v, step)
				}
				if v.Kind() == reflect.Bool && v.Bool() {
					continue
				}
				if v.Kind() == reflect.Bool || v.Convert(reflect.TypeFor[float64]()).Float() != float64(1+i%100) {
					t.Errorf("%v%s is %v, want %d", root.Type(), path, v, 1+i%100)
				}
			}
			return len(strings.Fields(paths))
		}
	}
}

// part takes one step of a path in C, as a user would in Go.
func part(v reflect.Value, step string) reflect.Value {
	if step[0] != 'f' {
		i, _ := strconv.ParseInt(strings.TrimPrefix(step, "s"), 16, 0)
		return v.Index(int(i))
	}
	// A field may be in an anonymous member, which Go cannot always embed.
	for _, name := range []string{"F" + step[1:], "Member0", "Member1", "Member2", "Member3", "Member4"} {
		found := member(v, name)
		if found.IsValid() && name[0] == 'M' {
			found = part(found, step)
		}
		if found.IsValid() {
			return found
		}
	}
	return reflect.Value{}
}

func member(v reflect.Value, name string) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	if get := p.MethodByName("Get" + name); get.IsValid() && name[0] == 'F' {
		return get.Call(nil)[0]
	}
	if v.Kind() == reflect.Struct {
		for f, value := range v.Fields() {
			if f.Anonymous && f.Name == v.Type().Name()+name {
				return value
			}
			if f.Name == name && name[0] == 'F' {
				return value
			}
		}
	}
	if get := p.MethodByName("Get" + name); get.IsValid() {
		return get.Call(nil)[0]
	}
	return reflect.Value{}
}

func TestLayout(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		if !dev.Info().Has("cl_khr_fp64") {
			t.Skip("the device has no doubles")
		}
		p, err := NewLayout(t.Context(), dev)
		if err != nil {
			t.Fatalf("%+v", err)
		}
		defer p.Close()
		sizes := make([]int32, len(cases))
		args, checks := []any{sizes}, []func(*testing.T, int32) int{}
		for _, c := range cases {
			arg, check := c()
			args, checks = append(args, arg), append(checks, check)
		}
		if err := p.Kernels.Fill.Run(t.Context(), cleat.Grid(1), args...); err != nil {
			t.Fatal(err)
		}
		leaves := 0
		for i, check := range checks {
			leaves += check(t, sizes[i])
		}
		t.Logf("%d structs, %d numbers", len(cases), leaves)
	})
}
