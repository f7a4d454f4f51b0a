package parse

import (
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

type keyword uint8

// The keywords from kwTypedef on can start a declaration.
const (
	notKeyword keyword = iota
	kwIf
	kwElse
	kwWhile
	kwDo
	kwFor
	kwSwitch
	kwCase
	kwDefault
	kwBreak
	kwContinue
	kwReturn
	kwGoto
	kwAsm
	kwSizeof
	kwAlignof
	kwVecStep
	kwGenericSelection
	kwTrue
	kwFalse
	kwExtension
	kwStaticAssert

	kwTypedef
	kwExtern
	kwStatic
	kwIgnored // inline and the like, which change nothing within a unit
	kwKernel
	kwAttribute
	kwAlignas

	kwConst // in the order of types.Qual's bits
	kwVolatile
	kwRestrict
	kwPrivate // in the order of lang.Space
	kwGlobal
	kwConstant
	kwLocal
	kwGeneric
	kwReadOnly // in the order of lang.ImageAccess
	kwWriteOnly
	kwReadWrite

	kwVoid
	kwBool
	kwChar
	kwShort
	kwInt
	kwLong
	kwHalf
	kwFloat
	kwDouble
	kwSigned
	kwUnsigned
	kwStruct
	kwUnion
	kwEnum
	kwTypeof
	numKeywords
)

var keywordSpellings = [numKeywords]string{
	kwIf: "if", kwElse: "else", kwWhile: "while", kwDo: "do", kwFor: "for", kwSwitch: "switch",
	kwCase: "case", kwDefault: "default", kwBreak: "break", kwContinue: "continue",
	kwReturn: "return", kwGoto: "goto", kwAsm: "__asm __asm__",
	kwSizeof: "sizeof", kwAlignof: "_Alignof __alignof __alignof__", kwVecStep: "vec_step",
	kwGenericSelection: "_Generic", kwTrue: "true", kwFalse: "false",
	kwExtension: "__extension__", kwStaticAssert: "_Static_assert",
	kwTypedef: "typedef", kwExtern: "extern", kwStatic: "static",
	kwIgnored: "inline __inline __inline__ _Noreturn register auto",
	kwKernel:  "kernel __kernel", kwAttribute: "__attribute__ __attribute", kwAlignas: "_Alignas",
	kwConst: "const __const __const__", kwVolatile: "volatile __volatile __volatile__",
	kwRestrict: "restrict __restrict __restrict__",
	kwPrivate:  "private __private", kwGlobal: "global __global", kwConstant: "constant __constant",
	kwLocal: "local __local", kwGeneric: "generic __generic",
	kwReadOnly: "read_only __read_only", kwWriteOnly: "write_only __write_only",
	kwReadWrite: "read_write __read_write",
	kwVoid:      "void", kwBool: "bool _Bool", kwChar: "char", kwShort: "short", kwInt: "int", kwLong: "long",
	kwHalf: "half __fp16 _Float16", kwFloat: "float", kwDouble: "double",
	kwSigned: "signed __signed __signed__", kwUnsigned: "unsigned",
	kwStruct: "struct", kwUnion: "union", kwEnum: "enum", kwTypeof: "typeof __typeof __typeof__",
}

var (
	keywords     map[string]keyword
	keywordsOnce sync.Once
)

func listKeywords() {
	keywords = make(map[string]keyword, 96)
	for k, spellings := range keywordSpellings {
		for _, s := range strings.Fields(spellings) {
			keywords[s] = keyword(k)
		}
	}
}

func keywordOf(name string) keyword {
	keywordsOnce.Do(listKeywords)
	return keywords[name]
}

// predeclared returns the built-in type or enumerator with a name, or nil.
func predeclared(name string) *object {
	if len(name) < len("int2") {
		return nil
	}
	if t := builtinType(name); t != nil {
		return &object{level: -1, typ: t}
	}
	for _, c := range enumerators {
		if c.name == name {
			return &object{level: -1, constant: &ast.Expr{Op: ast.Const, Type: intType, Val: c.value}}
		}
	}
	return nil
}

// enumerators have clang's values.
var enumerators = [...]struct {
	name  string
	value uint64
}{
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}

func builtinType(name string) *types.Type {
	switch name {
	case "size_t", "uintptr_t":
		return sizeType.Named(name)
	case "ptrdiff_t", "intptr_t":
		return longType.Named(name)
	case "cl_mem_fence_flags", "memory_order", "memory_scope":
		return types.Scalar(types.UInt).Named(name)
	case "atomic_flag":
		return intType.With(types.Atomic, lang.NoSpace).Named(name)
	case "atomic_int", "atomic_uint", "atomic_long", "atomic_ulong", "atomic_float", "atomic_double",
		"atomic_size_t", "atomic_ptrdiff_t", "atomic_intptr_t", "atomic_uintptr_t":
		return builtinType(name[len("atomic_"):]).Plain().With(types.Atomic, lang.NoSpace)
	}
	for shape := lang.Image1D; shape <= lang.Image2DArrayDepth && name[0] == 'i'; shape++ {
		if name == shape.String() {
			return types.ImageOf(shape, lang.ReadOnly)
		}
	}
	return types.Builtin(name)
}
