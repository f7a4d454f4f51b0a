//go:build linux && (amd64 || arm64) && !cleat_static

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// brokenMachine returns the environment of a machine with a driver that has the
// fault, followed by a sound one, and the broken driver's path.
func brokenMachine(t *testing.T, fault string) (env []string, library string) {
	dir := t.TempDir()
	for name, macro := range map[string]string{"broken": fault, "sound": "SOUND"} {
		path := filepath.Join(dir, name+".so")
		cc := exec.Command(testenv.Tool(t, "cc"), "-shared", "-fPIC", "-w", "-o", path, "../../cl/testdata/driver.c", "-D"+macro, `-DNAME="`+name+`"`)
		if out, err := cc.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		write(t, filepath.Join(dir, name+".icd"), []byte(path))
	}
	write(t, filepath.Join(dir, "k.cl"), []byte("kernel void k(global int *o) { *o = 7; }"))
	t.Chdir(dir)
	return []string{
		"OCL_ICD_VENDORS=" + dir, "OCL_ICD_FILENAMES=", "CLEAT_OPENCL_LIBRARY=", "CLEAT_DEVICE=", "CLEAT_DRIVER_TIMEOUT=2", "CLEAT_CACHE=" + t.TempDir(),
	}, filepath.Join(dir, "broken.so")
}

var runSeven = []string{"run", "k.cl", "o=-:1"}

func TestBrokenDriverIsNamed(t *testing.T) {
	for fault, words := range map[string]string{"CRASH": "ended a process", "HANG": "hangs", "HANG_EARLY": "hangs"} {
		t.Run(fault, func(t *testing.T) {
			env, library := brokenMachine(t, fault)
			env = append(env, "CLEAT_CACHE=off")
			contains(t, cleatProcess(t, env, "doctor").ok(t), library+" (", words, library+" is broken", "sound, 1 device", "The default is 0")
			listed := cleatProcess(t, env, "devices")
			contains(t, listed.ok(t), "builtin", "sound device")
			contains(t, listed.stderr, library, words)
		})
	}
}

func TestOpenGivesUpOnAHang(t *testing.T) {
	for _, fault := range []string{"HANG", "HANG_EARLY"} {
		t.Run(fault, func(t *testing.T) {
			env, library := brokenMachine(t, fault)
			r := cleatProcess(t, env, runSeven...)
			contains(t, r.ok(t), "7")
			contains(t, r.stderr, "passed over a driver", library, "CLEAT_DRIVER_TIMEOUT")
		})
	}
}

func TestNextStartPassesOverACrash(t *testing.T) {
	env, library := brokenMachine(t, "CRASH")
	mended := append([]string{"FIXTURE_MENDED=1"}, env...)
	want := func(what string, env []string, outcome string) {
		t.Helper()
		got, r := "loads", cleatProcess(t, env, runSeven...)
		if r.status != 0 {
			got = "crashes"
		} else if strings.Contains(r.stderr, "passed over a driver") && strings.Contains(r.stderr, library) {
			got = "is passed over"
		}
		if got != outcome {
			t.Fatalf("%s, the driver %s:\n%.500s", what, got, r.stderr)
		}
	}
	want("at first", env, "crashes")
	want("at the next start", env, "is passed over")
	want("while its file is the same", mended, "is passed over")

	cleatProcess(t, mended, "doctor").ok(t)
	want("after doctor has seen it work", mended, "loads")
	want("when it breaks again", env, "crashes")
	want("with its second chance", env, "crashes")
	want("after that", env, "is passed over")

	if err := os.Chtimes(library, time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	want("once it has changed", mended, "loads")
}
