// Package faulty holds the tests of devices that fail: a driver that wraps
// PoCL and fails on demand, servers that are killed, and a soak test. Drivers
// load once, so each test runs in a process of its own.
//
// They need PoCL, a C compiler and the OpenCL headers. CLEAT_POCL_REMOTE names
// the folder of a PoCL with pocld. The flag -all gives each call every kind of
// fault, and -race -soak 10m -timeout 20m is the long soak.
package faulty
