// Package more has some of the cases of bench/more in Go, in as many styles as Go has.
package more
