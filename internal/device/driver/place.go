package driver

// A Placement is a special kind of buffer.
type Placement uint8

// The placements.
const (
	// Pinned is host memory that the device reaches at the bus's full rate.
	Pinned Placement = iota
	// Virtual memory has the same addresses in kernels and in Map.
	Virtual
	// Unshared memory is used by one goroutine at a time, so its transfers need
	// not wait for the calls of others. It starts with unspecified contents.
	Unshared
)

// A Placer is a Device with memory of its own.
type Placer interface {
	// PlaceBuffer makes a buffer of size > 0 bytes, zeroed unless p says otherwise.
	PlaceBuffer(size int, p Placement) (Buffer, error)
}

// A Recycler is an [Unshared] buffer whose memory can serve the next one.
type Recycler interface {
	// Recycle says, before Close, that no queued command uses the buffer.
	Recycle()
}
