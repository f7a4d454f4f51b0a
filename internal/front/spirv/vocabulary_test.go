package spirv

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

// lookedUp has the kinds that are judged by a table of their translations.
var lookedUp = map[spv.Kind]func(uint32) bool{
	spv.KindBuiltIn:      func(v uint32) bool { return clenv.QueryOf(v) != nil },
	spv.KindStorageClass: func(v uint32) bool { return spaces[v] != 0 },
}

// unjudged says why each other kind needs no table.
var unjudged = map[string]string{
	"the header allows one value":       "ExecutionModel AddressingModel MemoryModel",
	"only for debuggers":                "SourceLanguage",
	"checked with the type or constant": "Dim AccessQualifier SamplerAddressingMode SamplerFilterMode",
	"an unknown one is taken as strong": "Scope MemorySemantics",
	"a result, and never an operand":    "ImageChannelOrder ImageChannelDataType",
	"an operand only of what is refused": `KernelProfilingInfo KernelEnqueueFlags RayFlags FragmentShadingRate FPDenormMode FPOperationMode
		QuantizationModes OverflowModes RayQueryIntersection RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType PackedVectorFormat`,
}

// refusedTerms reads the names that are refused on purpose, by kind.
func refusedTerms(t *testing.T) map[string][]string {
	text, err := os.ReadFile("testdata/refused.txt")
	if err != nil {
		t.Fatal(err)
	}
	refused := map[string][]string{}
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n\n") {
		kind, names, _ := strings.Cut(paragraph, ":")
		refused[kind] = strings.Fields(names)
	}
	return refused
}

// A new grammar must not bring a term that nobody has thought about.
func TestEveryTermIsClassified(t *testing.T) {
	refused := refusedTerms(t)
	var excused []string
	for _, kinds := range unjudged {
		excused = append(excused, strings.Fields(kinds)...)
	}
	for kind, value := range spv.Enumerants {
		name, known := kind.Name(value), vocabulary[kind]
		if len(kind.Names(value)) == 0 || slices.Contains(excused, kind.String()) {
			continue
		}
		isRefused, classes := slices.Contains(refused[kind.String()], name), 0
		translated := lookedUp[kind] != nil && lookedUp[kind](value)
		for _, is := range []bool{translated, isRefused, known.honoured.has(name), known.hints.has(name)} {
			if is {
				classes++
			}
		}
		if classes != 1 {
			t.Errorf("%v %s is in %d classes", kind, name, classes)
		}
		err := judge([]spv.Operand{{Kind: kind, Words: []uint32{value}}})
		if lookedUp[kind] == nil && isRefused != (err != nil && strings.Contains(err.Error(), " "+name+" ")) {
			t.Errorf("%v %s: got %v", kind, name, err)
		}
	}
}

func TestTermsOutsideTheGrammar(t *testing.T) {
	for kind := range spv.NumKinds {
		known := vocabulary[kind]
		if known.noun == "" {
			continue
		}
		if judge([]spv.Operand{{Kind: kind, Words: []uint32{1 << 30}}}) == nil {
			t.Errorf("an unknown %v is accepted", kind)
		}
		for _, name := range strings.Fields(string(known.honoured + " " + known.hints)) {
			if _, ok := kind.Value(name); !ok {
				t.Errorf("the grammar has no %v %s", kind, name)
			}
		}
	}
}
