// Command cleat lists OpenCL devices, diagnoses drivers, and runs and measures
// kernels. Run "cleat help" for its manual.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt kills
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// version is set by scripts/release. Other builds have their module's.
var version string

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cleat",
		Short: "Run kernels in Go or OpenCL C on whatever this machine has",
		Long: `Cleat runs kernels in Go or OpenCL C on a GPU or a CPU, through the drivers that
it finds or on its built-in device.

The exit status is 0 for success, 1 for a failure and 2 for wrong usage.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(version, info.Main.Version, "devel"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	}
	root.AddCommand(
		benchCommand(),
		buildCommand(),
		buildEntryCommand(),
		cacheCommand(),
		checkCommand(),
		devicesCommand(),
		disasmCommand(),
		doctorCommand(),
		genCommand(),
		inspectCommand(),
		loadDriversCommand(),
		runCommand(),
		tuneCommand(),
	)
	return root
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that the command has already explained.
var errReported = errors.New("failed")

// report prints an error. A compiler's lines start with their files, as editors expect.
func report(stderr io.Writer, err error) {
	if !errors.As(err, new(refusal)) {
		fmt.Fprint(stderr, "cleat: ")
	}
	fmt.Fprintln(stderr, err)
}

// execute runs a command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	cleat.Link() // for the linker that it brings in, which any bundle may need
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// What fails before a command starts is its name, flags or arguments.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		if cmd.Hidden { // it serves another command, which has looked
			return nil
		}
		return checkTraceFile()
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case !started:
		fmt.Fprintf(stderr, "cleat: %v (see '%s --help')\n", err, cmd.CommandPath())
		return 2
	}
	report(stderr, err)
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}
