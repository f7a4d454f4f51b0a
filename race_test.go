//go:build race

package cleat_test

const raceDetector = true
