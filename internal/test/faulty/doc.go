// Package faulty holds the tests of devices that fail: a driver that wraps
// PoCL and fails on demand, servers that are killed, and a soak test. Drivers
// load once, so each test runs in a process of its own.
package faulty
