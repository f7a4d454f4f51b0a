// Package cleat runs OpenCL kernels on whatever the machine has, without cgo
// or an SDK.
//
// [Open] picks a device, [Device.Compile] builds a [Source] for it, and
// [Kernel.Run] launches a kernel over a [Grid] and waits. Plain slices travel
// to the device and back; a [Buffer] or an [Image] stays there. A [Queue]
// launches without waiting.
//
// A program means the same on every device:
//
//   - Arguments are checked against the kernel's signature before anything
//     runs.
//   - Every type is safe for use by many goroutines. A blocking call sees all
//     earlier queued work on its buffers and images.
//   - Once a blocking call returns, even cancelled, its slices are never
//     touched again. A cancelled call's error wraps the context's, and its
//     outputs are unspecified.
//   - Close is safe twice, and safe while work is in flight. Use after it is
//     [ErrClosed]. The garbage collector closes what is forgotten.
package cleat
