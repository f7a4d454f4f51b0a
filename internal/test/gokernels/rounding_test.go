package gokernels

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/setup"
	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

var quotients = flag.Int("quotients", 1<<18, "how many random operands TestRounding tries")

// hardOperands pairs the numbers at the edges with each other, and adds random ones: any
// bits, quotients around the denormals, and quotients and squares of few digits, which
// are exact or ties.
func hardOperands(n int) (x, y []float32) {
	var edges []float32
	for _, bits := range []uint32{0, 1, 2, 3, 0x7fffff, 0x800000, 0x3f7fffff, 0x3f800000, 0x3f800001, 0x40000000, 0x407fffff, 0x7f7fffff, 0x7f800000, 0x7fc00000} {
		edges = append(edges, math.Float32frombits(bits), -math.Float32frombits(bits))
	}
	for _, a := range edges {
		x, y = append(x, slices.Repeat([]float32{a}, len(edges))...), append(y, edges...)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		a, b := math.Float32frombits(rng.Uint32()), math.Float32frombits(rng.Uint32())
		switch few := float32(rng.IntN(4096)); i % 4 {
		case 1:
			a, b = math.Float32frombits(rng.Uint32()>>rng.IntN(25)>>7), 1+8*rng.Float32()
		case 2:
			a, b = math.Float32frombits(rng.Uint32N(1<<24)), float32(1+rng.IntN(16))
		case 3:
			a, b = math.Float32frombits(math.Float32bits(few*few)+rng.Uint32N(3)-1), few
		}
		x, y = append(x, a), append(y, b)
	}
	return x, y
}

func TestRounding(t *testing.T) {
	testenv.Tool(t, "go")
	text := Must(golang.Translate(t.Context(), "rounding.go")).Text
	forced := "#define " + lang.GoLooseDivisionMacro + " 1\n" + text
	// With these, the estimates are further off than any device's may be.
	const estimate = "* 0x1p25f"
	Equal(t, []int{strings.Count(text, estimate)}, 2)
	high, low := strings.ReplaceAll(forced, estimate, "* 0x1.00000ap25f"), strings.ReplaceAll(forced, estimate, "* 0x1.ffffecp24f")

	for _, selector := range selectors() {
		dev := Must(cleat.Open(cleat.Select(selector)))
		defer dev.Close()
		n := *quotients
		if info := dev.Info(); info.Kind == cleat.Simulator || info.Engine == "interpreter" {
			n /= 256
		}
		x, y := hardOperands(n)
		for way, text := range []string{text, forced, high, low} {
			quotient, root := make([]float32, len(x)), make([]float32, len(x))
			k := Must(Must(dev.Compile(t.Context(), cleat.Text(text))).Kernel("Rounding"))
			Check(t, k.Run(t.Context(), cleat.Grid(len(x)), x, y, quotient, root))
			for i := range x {
				if !sameFloat(quotient[i], x[i]/y[i]) || !sameFloat(root[i], float32(math.Sqrt(float64(x[i])))) {
					t.Errorf("%s, way %d: %x / %x is %x, and the root is %x", dev.Name(), way, x[i], y[i], quotient[i], root[i])
					break
				}
			}
		}
	}
}

func sameFloat(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || a != a && b != b
}

// withoutDoubles is the built-in engine, which says that it has no extensions.
type withoutDoubles struct{ driver.Engine }

func (e withoutDoubles) Info() *driver.Info {
	info := *e.Engine.Info()
	info.Extensions = nil
	return &info
}

func TestDeviceWithoutDoubles(t *testing.T) {
	testenv.Tool(t, "go")
	dev := Must(cleat.Open(cleat.Select("builtin"), func(c *setup.Config) {
		c.Builtin = func() (driver.Engine, error) { return withoutDoubles{Must(cpu.New())}, nil }
	}))
	defer dev.Close()
	single := Must(golang.Translate(t.Context(), "testdata/single/single.go")).Text
	Check(t, Second(dev.Compile(t.Context(), cleat.Text(single))))

	double := []byte(Must(golang.Translate(t.Context(), "testdata/double/double.go")).Text)
	held, _, err := aot.Prepare(t.Context(), nil, "double.cl", double, nil, bundled.Options{})
	Check(t, err)
	for _, data := range [][]byte{double, Must(held.Bytes())} {
		_, err := dev.Compile(t.Context(), cleat.Bytes("double", data))
		Is(t, err, errors.ErrUnsupported)
		Refused(t, err, "double.go:13 needs float64", "use float32")
	}
}
