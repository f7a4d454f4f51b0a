// Package manual has only tests. They hold the README and the pages under docs
// to what they say.
package manual
