// Command count prints how many instructions of generated code the built-in
// device executes for benchmark cases, with AVX2 and with NEON. It needs Go and
// qemu-user, whose log it reads, and runs from the root of the repository:
//
//	go run ./bench/count bench/kernels/*.cl
//
// Each case runs a strip of its grid, with the compiler's first choice of lanes.
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/setup"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// strips is how many parts the last dimension of a grid is cut into.
const strips = 32

var machines = [2]struct{ arch, emulator, level string }{{"amd64", "qemu-x86_64", "avx2"}, {"arm64", "qemu-aarch64", "neon"}}

func main() {
	log.SetFlags(0)
	run := compare
	if os.Getenv("CLEAT_COUNT_CHILD") != "" {
		run = runStrip
	}
	if len(os.Args) < 2 {
		log.Fatal("usage: count FILE...")
	}
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func compare(files []string) error {
	dir, err := os.MkdirTemp("", "cleat-count")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, m := range machines {
		build := exec.Command("go", "build", "-tags", "cleat_static", "-o", filepath.Join(dir, m.arch), "./bench/count")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+m.arch), os.Stderr
		if err := build.Run(); err != nil {
			return err
		}
	}
	fmt.Printf("%-14s %12s %12s %6s\n", "case", machines[0].level, machines[1].level, "ratio")
	var logSum float64
	for _, file := range files {
		var counts [2]int64
		for i, m := range machines {
			// Go's own code is at low addresses, and is left out.
			cmd := exec.Command(m.emulator, "-cpu", "max", "-d", "op,exec,nochain", "-dfilter", "0x10000000..0xffffffffffff",
				"-D", "/dev/stdout", filepath.Join(dir, m.arch), file)
			cmd.Env, cmd.Stderr = append(os.Environ(), "CLEAT_COUNT_CHILD=1", "CLEAT_SIMD="+m.level, "GOMAXPROCS=1"), os.Stderr
			counts[i], err = executed(cmd)
			if err != nil {
				return fmt.Errorf("%s with %s: %w", file, m.level, err)
			}
		}
		ratio := float64(counts[1]) / float64(counts[0])
		logSum += math.Log(ratio)
		fmt.Printf("%-14s %12d %12d %6.2f\n", benchcase.Name(file), counts[0], counts[1], ratio)
	}
	fmt.Printf("%-40s %6.2f\n", "geometric mean", math.Exp(logSum/float64(len(files))))
	return nil
}

func executed(cmd *exec.Cmd) (int64, error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	n, err := count(out)
	return n, errors.Join(err, out.Close(), cmd.Wait())
}

// count reads QEMU's log. That lists a block's instructions when it is first
// translated, and names the block each time that it runs.
func count(r io.Reader) (total int64, err error) {
	sizes, size := map[string]int64{}, int64(0)
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		switch line := lines.Bytes(); {
		case bytes.HasPrefix(line, []byte("OP:")):
			size = 0
		case bytes.HasPrefix(line, []byte(" ---- ")):
			size++
		case bytes.HasPrefix(line, []byte("Trace ")):
			_, block, _ := bytes.Cut(line, []byte(": "))
			if size > 0 {
				sizes[string(block)], size = size, 0
			}
			total += sizes[string(block)]
		}
	}
	if total == 0 {
		return 0, errors.New("no generated code ran")
	}
	return total, lines.Err()
}

// runStrip runs the middle strip of a case, or the first if it has groups.
func runStrip(files []string) error {
	ctx := context.Background()
	source, err := os.ReadFile(files[0])
	if err != nil {
		return err
	}
	c, err := benchcase.Parse(files[0], string(source))
	if err != nil {
		return err
	}
	untuned := jit.Compiler{Choose: func(*ir.Func, *spmd.Machine) {}}
	dev, err := cleat.Open(cleat.Select("builtin"), func(c *setup.Config) {
		c.Builtin = func() (driver.Engine, error) { return cpu.NewWith(untuned) }
	})
	if err != nil {
		return err
	}
	defer dev.Close()
	prog, err := dev.Compile(ctx, cleat.Text(string(source)))
	if err != nil {
		return err
	}
	offset, last := make([]int, len(c.Global)), len(c.Global)-1
	if len(c.Local) == 0 {
		offset[last] = c.Global[last] / 2
	}
	c.Global[last] = max(c.Global[last]/strips, 1)
	return c.RunOnce(ctx, dev, prog, c.Grid().RoundUp().Offset(offset...))
}
