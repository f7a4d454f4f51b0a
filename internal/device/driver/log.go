package driver

import "context"

// A Log is a *slog.Logger or [NoLog]. It is an interface so that a program that gives
// cleat no logger does not link the code that formats records.
type Log interface {
	Debug(message string, args ...any)
	DebugContext(ctx context.Context, message string, args ...any)
	Warn(message string, args ...any)
}

// NoLog drops all that it is told.
var NoLog Log = (*noLog)(nil)

type noLog struct{}

func (*noLog) Debug(string, ...any)                         {}
func (*noLog) DebugContext(context.Context, string, ...any) {}
func (*noLog) Warn(string, ...any)                          {}
