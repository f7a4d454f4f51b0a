package gokernels

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

type vec struct{ X, Y int32 }

func (v vec) add(w vec) vec  { return vec{v.X + w.X, v.Y + w.Y} }
func (v *vec) scale(n int32) { v.X, v.Y = v.X*n, v.Y*n }

type body struct {
	vec
	_     struct{}
	Trail [3]vec
	Alive bool
	größe uint8
}

type celsius int16

func (c *celsius) warm()        { *c += 3 }
func (c celsius) double() int16 { return 2 * int16(c) }

//cleat:kernel
func Structs(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	one := body{vec: vec{int32(a), 2}, Trail: [3]vec{1: {Y: int32(b)}}, größe: 9}
	other := one
	other.scale(3)
	other.Trail[uint64(b)%3].X++
	put(r, one.X, other.X, other.Y, one.Trail[1].Y, other.Trail[2].X, int32(other.größe), one.add(other.vec).X)
	r.flags(one == other, one.Trail == other.Trail, one.vec == vec{int32(a), 2}, one.Alive)

	grid := [2][3]int64{{a, b}, {2: a}}
	copied := grid
	grid[0], grid[1] = grid[1], grid[0]
	for i, line := range grid {
		grid[1][0]++ // the loop has a copy
		put(r, line[0], line[2], copied[i][1])
	}

	c := celsius(a)
	c.warm()
	bound, unbound := c.double, (*celsius).warm
	unbound(&c)
	put(r, bound(), celsius.double(c), (&c).double())
	put(r, struct{ X, Y int32 }(one.vec).X)
}

func swap[T any](p, q *T) { *p, *q = *q, *p }

func larger(p, q *int64) *int64 {
	if *p > *q {
		return p
	}
	return q
}

//cleat:kernel
func Pointers(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	swap(&a, &b)
	*larger(&a, &b) /= 2
	put(r, a, b)

	list := [4]vec{{1, 2}, {3, 4}, {int32(a), 6}, {int32(b), 8}}
	var best *vec
	for i := range list {
		if p := &list[i]; p.X%2 == 0 && (best == nil || p.X > best.X) {
			best = p
		}
	}
	r.flags(best == nil, best == &list[2], larger(&a, &b) == &a, &a == &in[0])
	if best != nil {
		best.scale(2)
	}
	whole, fresh := &list, new(vec)
	for _, v := range whole {
		*fresh = fresh.add(v)
	}
	p := &fresh.Y
	pp := &p
	**pp++
	put(r, fresh.X, fresh.Y, whole[3].Y, *new(int32(a)))
	swap(&r.out[0], &r.out[1])
}

type matrix[T any] struct {
	data  []T
	width int
}

func (m *matrix[T]) at(x, y int) *T { return &m.data[y*m.width+x] }
func (m matrix[T]) line(y int) []T  { return m.data[y*m.width : (y+1)*m.width] }

//cleat:kernel
func Slices(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	var store [12]int64
	n := copy(store[:], in[uint64(a)%4:])
	s := store[2:6:9]
	s = s[1 : len(s)+int(uint64(b)%3)]
	put(r, n, len(s), cap(s), copy(store[1:], store[:5]), copy(store[6:], store[8:]))
	put(r, s...)
	clear(s[1:3])
	put(r, store[:6]...)

	m := matrix[int64]{store[:], 4}
	*m.at(1, 2) = a
	three := [3]int64(m.line(2))
	(*[2]int64)(m.line(0))[1] = b
	put(r, three[1], store[1])

	// Two buffers take turns, by swapping and by index.
	from, to := []int64{a, b, 3}, make([]int64, 3)
	for range uint64(a) % 4 {
		for i, v := range from {
			to[(i+1)%3] = v + 1
		}
		from, to = to, from
	}
	both := [2][]int64{from, to[:2]}
	both[b&1][0] = 77
	for _, side := range both {
		put(r, side...)
	}
	var none []int64
	r.flags(none == nil, from != nil, len(none[:0]) == 0, none[:0] == nil)
}

type shape struct {
	name    string
	corners []vec
	area    func(int) int
}

var (
	primes  = []uint16{2, 3, 5, 7, 11, 13}
	sparse  = [40]vec{3: {1, 2}, 39: {Y: 5}}
	scale   = 3
	squares = func() (t [50]int32) {
		for i := range t {
			t[i] = int32(i * i * scale)
		}
		return t
	}()
	roots, total = rootsUpTo(8)
	shapes       = []shape{{"dot", nil, func(int) int { return 0 }}, {"square", []vec{{0, 0}, {1, 1}}, func(n int) int { return n * n }}}
	origin       = &vec{4, 5}
)

func rootsUpTo(n int) ([]float32, int) {
	t := make([]float32, n)
	for i := range t {
		t[i] = float32(math.Sqrt(float64(i)))
	}
	return t, 2 * n
}

//cleat:kernel
func Tables(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	i := int(uint32(a ^ b))
	put(r, primes[i%len(primes)], primes[2:][1])
	put(r, sparse[i%40].Y, sparse[39].Y, squares[i%50], origin.Y)
	floats(r, roots[i%len(roots)])
	s := &shapes[i%2]
	put(r, len(s.name), len(s.corners), s.area(i%100), total, scale)
	local := [20]int32{5, 6, 7, 19: 8}
	put(r, local[i%20])
}

//cleat:kernel
func Strings(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	const text = "añb€\xff𝄞\xe2\x82\xc0\x80\xed\xa0\x80"
	s := text[uint64(a)%8:]
	for i, c := range s {
		put(r, i, int(c))
	}
	word := "left"
	if b&1 == 0 {
		word = "right??/"
	}
	switch word {
	case "left":
		put(r, "0123456789abcdef"[a&15])
	default:
		put(r, []byte("xyz")...)
	}
	var empty string
	r.flags(word < "m", s == text, word != "", empty == "", empty < word, min(word, "m") == "m")
}

//cleat:kernel
func Memories(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	own, shared := [4]int64{a, b, 5, 6}, kern.Shared[[GroupSize][2]int64](it)
	// One slice is of an argument, of a variable, of the group's memory and of a table in turn.
	from, to := in[1:], own[:]
	for round := range 4 {
		put(r, int64(copy(to[1:], from)), from[1], [2]int64(from)[0])
		r.flags(&from[0] == &own[0], &from[1] == larger(&to[0], &from[1]))
		from, to = to, shared[it.Local(0)][:]
		if round == int(a&3) {
			from, to = wide[b&1:], r.out[Width-2:]
		}
	}
	word := "one"
	if a < 0 {
		word = "two"
	}
	for _, c := range word[1:] {
		r.flags(word < "p", c == 'w')
	}
}

var wide = [...]int64{1 << 40, 2, 3}

// Loops has indices of each form that can be proved, which are in bounds for some items only.
//
//cleat:kernel
func Loops(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	x, n := int(a%20), int(b&7)
	var sum int64
	for y := -n; y <= n; y++ {
		for d := n; d > 0; d -= 2 {
			sum = 3*sum + in[min(max(x+y, 0), 3)*4+d/2] + in[(d<<2+n)%len(in)] + in[int(sum)&(len(in)-1)]
		}
	}
	for i := range n {
		if j := x - i; j >= 0 && j < len(in) {
			sum += in[j] + in[uint8(i)*2]
		}
	}
	put(r, sum)
}
