package main

import (
	"context"
	"errors"
	"math"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

type vector = *cleat.Buffer[float32]

// A decoder takes one token after another. All that it makes on its device is freed with that.
type decoder struct {
	*model
	attention Heads
	kernels   *Layer
	pass      *cleat.Sequence // from token and position to logits and likeliest

	token, likeliest *cleat.Buffer[int64]
	position         *cleat.Buffer[int32]
	speeds           vector   // of Rotate
	keys, values     []vector // of the positions so far, for each layer

	x, normal, change, squares, logits, best vector
	query, key, value, scores, mixed         vector
	gate, up                                 vector
}

// newDecoder makes room for that many tokens.
func newDecoder(ctx context.Context, dev *cleat.Device, m *model, room int) (_ *decoder, err error) {
	size := m.width / m.heads
	d := &decoder{model: m, attention: Heads{Size: size, Sharing: m.heads / m.keyHeads, Context: room}}
	floats := func(n int) vector { return alloc[float32](dev, n, &err) }
	d.token, d.likeliest, d.position = alloc[int64](dev, 1, &err), alloc[int64](dev, 1, &err), alloc[int32](dev, 1, &err)
	d.x, d.normal, d.change, d.query, d.mixed = floats(m.width), floats(m.width), floats(m.width), floats(m.width), floats(m.width)
	d.key, d.value, d.scores = floats(size*m.keyHeads), floats(size*m.keyHeads), floats(m.heads*room)
	d.gate, d.up = floats(m.inner), floats(m.inner)
	d.squares, d.best, d.logits = floats(1), floats(1), floats(len(m.vocabulary.pieces))
	for range m.layers {
		d.keys, d.values = append(d.keys, floats(size*m.keyHeads*room)), append(d.values, floats(size*m.keyHeads*room))
	}
	if err != nil {
		return nil, err
	}
	speeds := make([]float32, size/2)
	for i := range speeds {
		speeds[i] = float32(math.Pow(m.ropeBase, -float64(i)/float64(len(speeds))))
	}
	if d.speeds, err = cleat.Upload(dev, speeds); err != nil {
		return nil, err
	}
	if d.kernels, err = NewLayer(ctx, dev); err != nil {
		return nil, err
	}
	d.pass, err = dev.Record(func(q *cleat.Queue) error { return recorder{d, ctx, q, algo.New(dev).On(q)}.all() })
	return d, err
}

// alloc adds its error, if any, to err.
func alloc[T any](dev *cleat.Device, n int, err *error) *cleat.Buffer[T] {
	b, failure := cleat.Alloc[T](dev, n)
	*err = errors.Join(*err, failure)
	return b
}

// next takes the token at a position, and returns the likeliest to follow. All earlier
// positions must have had theirs.
func (d *decoder) next(ctx context.Context, token, position int) (int, error) {
	if err := errors.Join(d.token.Write(ctx, []int64{int64(token)}), d.position.Write(ctx, []int32{int32(position)})); err != nil {
		return 0, err
	}
	if err := d.pass.Run(ctx); err != nil {
		return 0, err
	}
	var likeliest [1]int64
	err := d.likeliest.Read(ctx, likeliest[:])
	return int(likeliest[0]), err
}

// A recorder queues the steps of a decoder's pass.
type recorder struct {
	*decoder
	ctx context.Context
	q   *cleat.Queue
	e   *algo.Engine
}

func (r recorder) all() error {
	err := r.embed()
	for i, w := range r.layers {
		err = errors.Join(err, r.attend(w, r.keys[i], r.values[i]), r.feedForward(w))
	}
	return errors.Join(err,
		r.normalize(r.outputNorm),
		r.multiply(r.logits, r.output, r.normal),
		algo.TopK(r.ctx, r.e, r.best, r.likeliest, r.logits))
}

func (r recorder) embed() error {
	if r.embedding.q8 != nil {
		return r.kernels.QueueEmbed8(r.q, cleat.Grid(r.width), r.x, r.embedding.q8, r.token)
	}
	return r.kernels.QueueEmbed4(r.q, cleat.Grid(r.width), r.x, r.embedding.q4, r.token)
}

func (r recorder) attend(w weights, keys, values vector) error {
	k, h := r.kernels, r.attention
	return errors.Join(
		r.normalize(w.attentionNorm),
		r.multiply(r.query, w.query, r.normal),
		r.multiply(r.key, w.key, r.normal),
		r.multiply(r.value, w.value, r.normal),
		k.QueueRotate(r.q, cleat.Grid(h.Size/2, r.heads), r.query, r.speeds, r.position),
		k.QueueRotate(r.q, cleat.Grid(h.Size/2, r.keyHeads), r.key, r.speeds, r.position),
		k.QueueRemember(r.q, cleat.Grid(r.key.Len()), keys, values, r.key, r.value, r.position, h),
		k.QueueScore(r.q, cleat.Grid(h.Context, r.heads), r.scores, r.query, keys, r.position, h),
		algo.Softmax(r.ctx, r.e, r.scores, r.scores, h.Context),
		k.QueueMix(r.q, cleat.Grid(h.Size, r.heads), r.mixed, r.scores, values, r.position, h),
		r.addProduct(w.out, r.mixed))
}

func (r recorder) feedForward(w weights) error {
	return errors.Join(
		r.normalize(w.feedNorm),
		r.multiply(r.gate, w.gate, r.normal),
		r.multiply(r.up, w.up, r.normal),
		r.kernels.QueueGate(r.q, cleat.Grid(r.inner), r.up, r.gate),
		r.addProduct(w.down, r.up))
}

// normalize sets normal from x.
func (r recorder) normalize(weight vector) error {
	return errors.Join(
		algo.MapReduceRows(r.ctx, r.e, r.squares, algo.Add[float32](), "x * x", algo.Each("x", r.x)),
		r.kernels.QueueNormalize(r.q, cleat.Grid(r.width), r.normal, r.x, weight, r.squares, r.epsilon))
}

func (r recorder) multiply(dst vector, a matrix, v vector) error {
	if a.q8 != nil {
		return algo.QuantizedMatVec(r.ctx, r.e, dst, a.q8, v, dst.Len(), v.Len())
	}
	return algo.QuantizedMatVec(r.ctx, r.e, dst, a.q4, v, dst.Len(), v.Len())
}

// addProduct adds a·v to x.
func (r recorder) addProduct(a matrix, v vector) error {
	return errors.Join(
		r.multiply(r.change, a, v),
		algo.Map(r.ctx, r.e, r.x, "x + change", algo.Each("x", r.x), algo.Each("change", r.change)))
}
