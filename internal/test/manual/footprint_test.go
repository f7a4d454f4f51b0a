package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// The program prints its goroutines and what it has mapped before it does
// anything else. Its use of cleat keeps the linker from dropping any of it.
const footprint = `package main

import ("fmt"; "os"; "runtime"; IMPORTS)

func main() {
	maps, _ := os.ReadFile("/proc/self/maps")
	fmt.Printf("%d goroutines\n%s", runtime.NumGoroutine(), maps)
	if len(os.Args) > 1 { USE }
}`

const useCleat = `ctx := context.Background()
	dev, _ := cleat.Open()
	prog, _ := dev.Compile(ctx, cleat.File(os.DirFS("."), os.Args[1]))
	k, _ := prog.Kernel("k")
	q, _ := dev.NewQueue()
	b, _ := cleat.Alloc[float32](dev, 1)
	m, _ := cleat.AllocImage[uint8](dev, cleat.ImageSpec{Width: 1})
	fmt.Println(k.Run(ctx, cleat.Grid(1), b), q.Launch(k, cleat.Grid(1), m), q.Wait(ctx))`

func TestFootprint(t *testing.T) {
	dir := testenv.Module(t)
	t.Setenv("CGO_ENABLED", "0")
	build := func(name, imports, use, flags string) (string, float64) {
		testenv.WriteFile(t, filepath.Join(dir, name, "main.go"), strings.NewReplacer("IMPORTS", imports, "USE", use).Replace(footprint))
		path := filepath.Join(dir, name+".exe")
		testenv.Go(t, dir, "build", "-ldflags="+flags, "-o", path, "./"+name)
		info, err := os.Stat(path)
		check(t, err)
		return path, float64(info.Size()) / 1e6
	}
	var program string
	for flags, limit := range map[string]float64{"-s -w": 5.4, "": 7.7} {
		var with float64
		_, without := build("without", "", "", flags)
		program, with = build("with", `"context"; "github.com/cleat-go/cleat"`, useCleat, flags)
		if t.Logf("with -ldflags=%q, cleat adds %.2f MB to %.2f MB", flags, with-without, without); with-without > limit {
			t.Errorf("that is over %v MB", limit)
		}
	}

	out, err := exec.Command(program).Output()
	check(t, err)
	if first, _, _ := strings.Cut(string(out), "\n"); first != "1 goroutines" {
		t.Errorf("the program starts with %s", first)
	}
	if runtime.GOOS != "linux" {
		return
	}
	for line := range strings.Lines(string(out)) {
		name := filepath.Base(strings.TrimSpace(line))
		library, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
		if strings.Contains(name, ".so") && !strings.Contains(" ld libc libdl libpthread ", " "+library+" ") {
			t.Errorf("the program has loaded %s, which is no part of the C library", name)
		}
	}
}
