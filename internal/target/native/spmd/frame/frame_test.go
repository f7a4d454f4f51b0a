package frame_test

import (
	"testing"

	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/routine"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// allocate lays out a kernel for 8 lanes and groups of 20.
func allocate(t *testing.T, text string) (frame.Layout, error) {
	f, c := irtext.Read(t, text), new(opt.Config)
	l, written := frame.New(f), make([]bool, len(f.Regions))
	for r := range written {
		written[r] = c.Survey(f).Written(r)
	}
	err := l.Allocate(phase.Split(f, c), new(routine.Set), written, nil, 8, 20)
	return l, err
}

const regions = `
region 1: global argument "outside"
region 2: local scratch size 100 "shared"
region 3: local scratch size 100 "unused"
region 4: constant literal size 16 "table"
region 5: private scratch size 16 "words"
region 6: private scratch size 16 "mixed"
region 7: private scratch size 16 pinned true "reached by a pointer"
entry:
	x:i32 = load.b32 4:region 0:i64
	store.b32 1:region 0:i64 x
	store.b32 2:region 0:i64 x
	store.b32 5:region 4:i64 x
	store.b32 6:region 0:i64 x
	store.u8 6:region 0:i64 x
`

func TestHomes(t *testing.T) {
	l := Must(allocate(t, regions))
	at := int64(l.Scratch)
	Equal(t, l.Homes[1:],
		frame.Home{},
		frame.Home{Offset: at, Size: 100},
		frame.Home{Size: 100},
		frame.Home{Offset: at + 128, Size: 16},
		frame.Home{Offset: at + 192, Size: 16, Stride: 16, Grain: 4},
		frame.Home{Offset: at + 320, Size: 16, Stride: 16},
		frame.Home{Offset: at + 448, Size: 16, Stride: 16, Listed: true})
	Equal(t, l.Literals, 4)
	if l.Scratch-8*l.Entry(8, 0) < frame.Padding || l.Temps-l.Cleared < frame.Padding || l.Temp(2) >= int64(l.Size) {
		t.Errorf("padding or a temporary is missing: %+v", l)
	}
}

// With a barrier each item needs its own copy, in whole vectors: 24 for 20 items.
func TestAGroupHasItsPrivateMemoryAtOnce(t *testing.T) {
	l := Must(allocate(t, regions+"y:i32 = load.b32 5:region 4:i64\nbarrier\nstore.b32 1:region 0:i64 y"))
	Equal(t, []int64{l.Homes[6].Offset - l.Homes[5].Offset}, 24*16)
	Equal(t, l.SlotOffsets, 0, int64(l.Cleared))
}

func TestTooLarge(t *testing.T) {
	Refused(t, Second(allocate(t, "region 1: private scratch size 0x10000000 pinned true \"p\"\nentry:")), "too large", "private memory")
}

func TestReadTable(t *testing.T) {
	const head = "region 1: global argument \"a\"\n"
	f := irtext.Read(t, head+`entry:
	r:region = arg.0
	known:i64 = regionlen 1:region
	other:i64 = regionlen r
	store.b64 1:region known other`)
	l := frame.New(f)
	l.ReadTable(f, nil)
	Equal(t, []int{8 * l.Entry(1, frame.EntryLen)}, 384)
	irtext.Want(t, f, head+`region 2: local scratch size 256 "table"
entry:
	r:region = arg.0
	number:i32 = bitcast r
	wide:i64 = zext number
	entry:i64 = shl wide 7:i64
	at:i64 = add entry 8:i64
	other:i64 = load.b64 2:region at inbounds
	store.b64 1:region field.384:i64 other`)
}
