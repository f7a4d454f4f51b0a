package bindgen

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cleat-go/cleat/internal/front/golang"
)

const (
	cleatPath = "github.com/cleat-go/cleat"
	kernPath  = cleatPath + "/kern"
)

// A binder is the function through which the go device calls a kernel.
type binder struct {
	Kernel, Func string // its name, and how the bindings spell it
	Params, Args string
	Item, It     string // kern.Item, and the parameter of that type
}

// A goGenerator writes the methods for kernels in Go, with the user's own types.
type goGenerator struct {
	*file
	names   scope
	imports map[string]string // from paths to names
}

// describeGo fills in the file for kernels in Go.
func (f *file) describeGo() error {
	g := &goGenerator{file: f, names: fileScope(), imports: map[string]string{cleatPath: "cleat"}}
	if err := g.claimNames(); err != nil {
		return err
	}

	// An exported kernel keeps its name beside one that differs only in being unexported.
	methods := methodScope()
	f.Methods = make([]*method, len(f.Go.Kernels))
	for _, exported := range []bool{true, false} {
		for i, k := range f.Go.Kernels {
			if k.Func.Exported() == exported {
				f.Methods[i] = &method{Kernel: k.Name, Doc: strings.TrimSpace(k.Doc), Run: methods.claim(capitalised(k.Name))}
			}
		}
	}
	for i, k := range f.Go.Kernels {
		f.Methods[i].Queue = methods.claim("Queue" + f.Methods[i].Run)
		if err := g.bind(f.Methods[i], k); err != nil {
			return fmt.Errorf("kernel %s: %w", k.Name, err)
		}
	}

	for _, imported := range slices.Sorted(maps.Keys(g.imports)) {
		spec := strconv.Quote(imported)
		if name := g.imports[imported]; name != path.Base(imported) {
			spec = name + " " + spec
		}
		// The groups are those of goimports, which so leaves the file as it is.
		switch top, _, _ := strings.Cut(imported, "/"); {
		case !strings.Contains(top, "."):
			f.StandardImports = append(f.StandardImports, spec)
		case imported != cleatPath:
			f.Imports = append(f.Imports, spec)
		}
	}
	return nil
}

// claimNames fits the file's own names in among the package's.
func (g *goGenerator) claimNames() error {
	taken := g.Go.neighbours(g.Package)
	g.New = constructorOf(g.Type)
	switch {
	case taken["cleat"]:
		return errors.New("the package declares the name cleat, which the bindings import; rename that")
	case taken[g.New]:
		return fmt.Errorf("the package declares %s already; choose another name for the bindings, such as --name %sKernels", g.New, g.Type)
	case taken["context"]:
		g.Context = "context_"
	}
	maps.Copy(g.names.taken, taken)
	g.names.claim(g.New)
	if taken[g.Type] { // as when mandelbrot.go has the kernel Mandelbrot
		g.Type += "Kernels"
	}
	g.Type = g.names.claim(g.Type)
	g.Source, g.Text = g.names.claim("_"+g.Type+"Source"), g.names.claim("_"+g.Type+"Text")
	return nil
}

// capitalised is [Exported] for a name that is in Go's style already.
func capitalised(name string) string {
	if name = mapFirst(unicode.ToUpper, name); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// bind gives a method its parameters, and adds the kernel's binder.
func (g *goGenerator) bind(m *method, k golang.Kernel) error {
	sig := k.Func.Signature()
	b := binder{Kernel: k.Name, Func: k.Name, Item: g.qualifier(types.NewPackage(kernPath, "kern")) + ".Item"}
	if pkg := g.qualifier(k.Func.Pkg()); pkg != "" {
		b.Func = pkg + "." + k.Name
	}

	// The bodies name different things, which the parameters must not hide.
	callee, _, _ := strings.Cut(b.Func, ".")
	inMethod, inBinder := newScope("_", "cleat"), newScope("_", callee, g.imports[kernPath])
	var params, args []string
	for i, v := range slices.Collect(sig.Params().Variables())[1:] {
		name := v.Name()
		if name == "" || name == "_" {
			name = "arg" + strconv.Itoa(i+1)
		}
		argType, ok := g.argType(v.Type())
		if !ok {
			return fmt.Errorf("the type of %s cannot be named from package %s; export it", name, g.Package)
		}
		m.Params = append(m.Params, param{inMethod.claim(name), argType})
		name = inBinder.claim(name)
		params, args = append(params, name+" "+g.spell(v.Type())), append(args, name)
	}
	m.claimOwn(inMethod)

	b.It, b.Params = inBinder.claim("it"), strings.Join(params, ", ")
	b.Args = strings.Join(append([]string{b.It}, args...), ", ")
	g.Binders = append(g.Binders, b)
	return nil
}

// argType returns the type of a method's parameter, given that of the kernel's.
func (g *goGenerator) argType(t types.Type) (_ string, ok bool) {
	slice, isSlice := t.Underlying().(*types.Slice)
	switch fromKern := golang.KernName(t); {
	case !g.canName(t):
		return "", false
	case fromKern == "Image" || fromKern == "Image3D":
		return "cleat.AnyImage", true
	case fromKern == "Local":
		return "cleat.LocalMem[" + g.spell(slice.Elem()) + "]", g.canName(slice.Elem())
	case isSlice && !g.canName(slice.Elem()): // another package's list of its own records
		return "cleat.AnyMem", true
	case isSlice:
		return "cleat.Mem[" + g.spell(slice.Elem()) + "]", true
	}
	return g.spell(t), true
}

func (g *goGenerator) spell(t types.Type) string { return types.TypeString(t, g.qualifier) }

func (g *goGenerator) isHome(pkg *types.Package) bool {
	return g.Go.beside && pkg.Path() == g.Go.Package.Path()
}

// qualifier imports a package, and returns its name in the file.
func (g *goGenerator) qualifier(pkg *types.Package) string {
	if g.isHome(pkg) {
		return ""
	}
	if g.imports[pkg.Path()] == "" {
		g.imports[pkg.Path()] = g.names.claim(pkg.Name())
	}
	return g.imports[pkg.Path()]
}

// canName reports whether the bindings can spell a type.
func (g *goGenerator) canName(t types.Type) bool {
	switch t := t.(type) {
	case interface { // a named type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		for arg := range t.TypeArgs().Types() {
			if !g.canName(arg) {
				return false
			}
		}
		return g.canSee(t.Obj())
	case interface{ Elem() types.Type }:
		return g.canName(t.Elem())
	case *types.Struct:
		for f := range t.Fields() {
			if !g.canSee(f) || !g.canName(f.Type()) {
				return false
			}
		}
	}
	return true
}

func (g *goGenerator) canSee(obj types.Object) bool {
	if obj.Pkg() == nil || g.isHome(obj.Pkg()) {
		return true
	}
	imported := obj.Pkg().Path() + "/"
	internal := strings.LastIndex(imported, "/internal/")
	importer := strings.TrimSuffix(g.Go.Package.Path(), "_test") + "/"
	return obj.Exported() && (internal < 0 || strings.HasPrefix(importer, imported[:internal+1]))
}
