// Package hashcat compiles the kernels of Debian's hashcat-data, which are large and
// deep in calls, to machine code. It has only tests.
package hashcat
