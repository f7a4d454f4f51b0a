// Package cl is the OpenCL 1.0 to 3.0 C API, without cgo. Drivers are found
// and loaded when the first function is called; see [Load].
//
// Most programs want package cleat, which checks arguments and manages
// lifetimes. Here, as in C, a stale handle or a wrong size crashes the process.
//
// # From C to Go
//
// Names lose their prefix: clCreateBuffer is [CreateBuffer], cl_mem_flags is
// [MemFlags] and CL_MEM_READ_ONLY is [MEM_READ_ONLY]. Parameters keep their
// order, with these changes:
//
//   - size_t is uint, cl_bool is bool and const char* is string.
//   - A count and a pointer are one slice.
//   - A property list is a slice without the closing zero.
//   - A callback and its user data are one Go function, which may be nil
//     wherever C allows NULL. It may run on a thread of the driver.
//   - A status is an error: nil, or one that matches an [Error] constant under
//     [errors.Is]. It is the last result where C has errcode_ret.
//
// A function that the object's driver lacks fails with [INVALID_OPERATION].
// With no driver, [GetPlatformIDs] fails with [PLATFORM_NOT_FOUND_KHR] and all
// others with [INVALID_OPERATION].
//
// # Go memory
//
// Memory passed to a function stays alive and in place during the call. If the
// driver uses it afterwards, as with a non-blocking transfer or
// [MEM_USE_HOST_PTR], pin it with a [runtime.Pinner] until the driver is done.
//
// Setting arguments, launching, waiting, querying events and releasing do not
// allocate, even when given the addresses of local variables.
package cl

//go:generate go run ./internal/gen -registry $CLEAT_CL_XML
