package jit

import (
	"sync/atomic"
	"time"
)

var compileTime atomic.Int64

// CompileTime returns how long this process has spent generating code. Launches
// compile, so a benchmark needs it to tell building from running.
func CompileTime() time.Duration { return time.Duration(compileTime.Load()) }

func countCompileTime(start time.Time) { compileTime.Add(int64(time.Since(start))) }
