// Package ir is the typed SSA form that front ends produce and engines run.
//
// A [Func] is one kernel as a single work-item sees it, or a function that it
// calls.
//
// # Values
//
// Values are scalars. A front end splits a vector into one value for each
// component, because the engines put work-items, not components, in the lanes
// of a register. There are no integers narrower than 32 bits: a char or short
// is held in an I32, sign- or zero-extended as its C type says, and a half as
// its bits, zero-extended. Signedness belongs to operations, not types.
//
// Constants belong to no block and are interned, so equal constants are the
// same *Value. No operation traps. A quotient by zero is zero, and a float too
// large for its integer type gives some value that may differ between engines.
//
// # Memory
//
// A pointer is two values, a [Region] number and a byte offset; see [Pointer].
// Every access is checked against the region's length. Accesses need no
// alignment, except atomic ones, and take effect in the order of their block. What
// the source says of their alignment, width, order and scope is in a [Promise].
// Region 0 is the null pointer's, and has no bytes.
//
// A pointer that is compared, stored or cast to an integer becomes an address:
// the region's number shifted left by [AddressShift], plus the offset. Any
// integer can be turned back into a pointer, and is checked like the rest.
//
// # Calls
//
// A kernel and its callees number their regions alike, but each has private regions
// of its own, which the others reach only through pointers. There is no recursion.
// Barriers, collective operations, fences, checks, volatile accesses to shared memory and atomics other
// than printf's are all in the kernel itself.
//
// # Building
//
// A [Builder] appends to a block and folds what it can. Mutable variables
// ([Var]) spare its users from placing phis: [Func.Finish] turns them into
// SSA. Any control flow is allowed, including irreducible loops.
//
// # Vector form
//
// Package spmd rewrites a kernel as a function over many work-items, in this
// same IR, with [Type.Vector] types and ops of their own. Front ends
// and the interpreter never meet those.
package ir
