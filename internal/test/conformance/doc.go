// Package conformance holds the tests of the public API that every device must
// pass. They run on each device found, or on the one that CLEAT_DEVICE selects.
package conformance
