// Each line that must be refused says so, with some of the message's words.
package refused

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat/internal/front/golang/testdata/refused/helpers"
	"github.com/cleat-go/cleat/kern"
)

type shape interface{ area() float32 }

type square float32

func (s square) area() float32 { return float32(s * s) }

func factorial(n int32) int32 {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1) // want factorial calls itself
}

func fallible() error {
	return errors.New("no")
}

func middle(x int32) int32 { return int32(helpers.Count(x)) }

//cleat:kernel
func Features(it kern.Item, x []int32) {
	x = append(x, 1) // want cannot append
	x[0] = factorial(x[0]) + middle(x[1])
	go it.Barrier()              // want cannot start a goroutine
	defer it.Barrier()           // want cannot defer
	var s shape = square(2)      // want cannot use an interface
	x[1] = int32(s.area())       // want cannot use an interface
	c := make(chan int)          // want cannot use a channel
	c <- 1                       // want cannot use a channel
	scratch := make([]int, x[0]) // want known at build time
	for range map[int]int{} {    // want cannot use a map
		scratch = append(scratch, 1) // want cannot append
	}
	_ = fallible()                         // want cannot use an error
	_ = *(*float32)(unsafe.Pointer(&x[0])) // want unsafe pointers
	name := "a"
	name += string(rune(x[0])) // want cannot make a string
	var buf [4]byte
	kept := string(buf[:]) // want would need a copy
	buf[0] = kept[1]
	_ = rand.New(rand.NewPCG(1, 2)) // want take Uint64
	_ = s.(square)                  // want cannot use an interface
	println(x)                      // want print its elements
	var fib func(int) int
	fib = func(n int) int { return fib(n-1) + fib(n-2) } // want calls itself
	x[0] = int32(fib(9))
}

//cleat:kernel
func Libraries(it kern.Item, x []int32) {
	fmt.Println("x is", x[0]) // want use println
	var mu sync.Mutex
	mu.Lock()                                 // want use Barrier
	_ = slices.Clone(x)                       // want slices.Clone cannot run on a device
	x[0] = int32(time.Now().Unix())           // want cannot run on a device
	x[1] = int32(len(strings.Repeat("a", 3))) // want cannot
}

var (
	gain    = int32(2)
	filled  [4]int32
	table   = [...]int32{1, 2}
	crashes = func() int32 { return table[len(filledBy())] }() // want cannot be computed: it panics at refused.go:
)

func filledBy() []int { return make([]int, 5) }

func init()           { filled[0] = 1 }
func SetGain(g int32) { gain = g }

//cleat:kernel
func Variables(it kern.Item, x []int32) {
	x[0] = gain      // want gain can change (see refused.go:
	x[1] = filled[0] // want filled can change
	x[2] = crashes
}

//cleat:kernel
func Memories(it kern.Item, tile kern.Local[int32], x []int32) {
	from := x
	if x[0] > 0 {
		from = tile
	}
	var best *int32
	for _, v := range from {
		best = &v // want a pointer to v outlives the iteration
	}
	x[0] = *best

	step := func() {}
	for range x {
		step()
		step = it.Barrier // want outlives the iteration
	}
	var huge [1 << 20]int32 // want over the 1048576 bytes
	huge[x[0]]++
}

type node struct{ next *node }

//cleat:kernel
func List(it kern.Item) {
	list := &node{&node{}}
	for n := list; n != nil; n = n.next { // want not known at build time
	}
}

type withSlice struct{ data []int }

//cleat:kernel
func Parameters(it kern.Item,
	rows [][]int32, // want one flat slice
	p *int32, // want a slice of one element
	s withSlice, // want a parameter of its own
	name string, // want a []byte
	f func(), // want a kernel for each function
	m map[int]int, // want cannot use a map
) {
}

//cleat:kernel
func NoItem(x []int32) {} // want first parameter is a kern.Item

//cleat:kernel
func Result(it kern.Item) int { return 0 } // want no results

//cleat:kernel
func Generic[T any](it kern.Item, x []T) {} // want no type parameters

//cleat:kernel
func (square) Method(it kern.Item) {} // want a method cannot

//cleat:kernel
func Mistyped(it kern.Item, x []int32) {
	x[0] = it.Global(0) // want cannot use it.Global(0)
}
