package main

import (
	"context"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/loadguard"
)

const surveyCommand = "load-drivers"

func loadDriversCommand() *cobra.Command {
	return &cobra.Command{
		Use: surveyCommand, Hidden: true, Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { _ = cl.Load() }, // only its survival counts
	}
}

// loadDriversSafely loads the drivers in child processes first. Each crash leaves a
// note that makes the next child, and then this process, pass that library over.
// The notes then replace the cache's, so that programs find a mended driver again.
func loadDriversSafely(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A folder of its own serves where the cache is off or read-only.
	dir, err := os.MkdirTemp("", "cleat-drivers-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const mostCrashes = 16
	for range mostCrashes {
		child := exec.CommandContext(ctx, self, surveyCommand)
		child.Env = append(os.Environ(), "CLEAT_CACHE="+dir, "CLEAT_CACHE_MIB=")
		if child.Run() == nil || child.ProcessState == nil {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	loadguard.UseCache(dir)
	_ = cl.Load() // the attempts say what is wrong
	if kept, _ := cache.Open(""); kept != nil {
		_ = loadguard.Adopt(&cache.Cache{Dir: dir}, kept) // a cache that cannot be written only forgets
	}
	return nil
}
