// Package manual has only tests. They hold the README and the pages under docs
// to what they say, and the exported API to its record.
package manual
