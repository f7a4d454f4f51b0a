//go:build linux

package faulty

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// freePorts returns the first of three free ports in a row, as pocld needs.
func freePorts(t *testing.T) int {
	for range 100 {
		first := must(net.Listen("tcp4", "127.0.0.1:0"))
		port, free := first.Addr().(*net.TCPAddr).Port, true
		for i := 1; i <= 2 && free; i++ {
			l, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port+i))
			if free = err == nil; free {
				l.Close()
			}
		}
		if first.Close(); free {
			return port
		}
	}
	t.Fatal("no free ports")
	return 0
}

// listening reports whether a socket listens at the port on 127.0.0.1.
func listening(port int) bool {
	return strings.Contains(string(must(os.ReadFile("/proc/net/tcp"))), fmt.Sprintf(" 0100007F:%04X 00000000:0000 0A ", port))
}

// serve starts two servers from the installation of PoCL that CLEAT_POCL_REMOTE
// names, and returns the environment of their client.
func serve(t *testing.T) []string {
	prefix := os.Getenv("CLEAT_POCL_REMOTE")
	if prefix == "" {
		testenv.Missing(t, "CLEAT_POCL_REMOTE does not name a folder with bin/pocld")
	}
	confine := compileC(t, "loopback")
	env := []string{"CLEAT_OPENCL_LIBRARY=" + filepath.Join(prefix, "lib/libpocl.so.2"), "POCL_DEVICES=remote remote",
		"LD_PRELOAD=" + compileC(t, "inturn")}
	for i := range 2 {
		port := freePorts(t)
		cmd := exec.Command(filepath.Join(prefix, "bin/pocld"), "-a", "127.0.0.1", "-p", fmt.Sprint(port))
		cmd.Env = append(os.Environ(), "LD_PRELOAD="+confine, "POCL_DEVICES=cpu", "OCL_ICD_FILENAMES=",
			"OCL_ICD_VENDORS="+filepath.Join(prefix, "etc/OpenCL/vendors/pocl.icd"), "PATH="+filepath.Join(prefix, "bin")+":"+os.Getenv("PATH"))
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		check(t, cmd.Start())
		t.Cleanup(func() { cmd.Process.Kill(); cmd.Wait() })
		if !eventually(func() bool { return listening(port) && listening(port+1) && listening(port+2) }) {
			t.Fatal("pocld does not listen on 127.0.0.1")
		}
		env = append(env, fmt.Sprintf("POCL_REMOTE%d_PARAMETERS=127.0.0.1:%d/0", i, port), fmt.Sprintf("SERVER%d=%d", i, cmd.Process.Pid))
	}
	return env
}

// TestRemote kills one of two servers half-way through a job. The other then
// falls silent, since pocld ends a session when it cannot reach a peer.
func TestRemote(t *testing.T) {
	t.Parallel()
	if inChild(t, func() []string { return serve(t) }) {
		killOneServer(t)
	}
}

func killOneServer(t *testing.T) {
	pool := must(cleat.OpenPool(cleat.Select("remote")))
	const w, h, budget = 512, 768, 256 << 10
	// One server may finish the first job while the other is still compiling.
	for s := pool.Status(); len(s) == 3 && (s[0].Done < 8 || s[1].Done < 8) && s[2].Done == 0; s = pool.Status() {
		check(t, inTiles(w, h, budget, nil)(t.Context(), pool))
	}
	for _, job := range []job{onSlices(items), onSlices(1 << 20), onQueue, inPlace} {
		check(t, job(t.Context(), pool))
	}
	before := pool.Status()
	if len(before) != 3 || before[0].Failed+before[1].Failed+before[2].Done > 0 {
		t.Fatalf("the servers did not share the work: %+v", before)
	}

	killed := false
	check(t, inTiles(w, h, budget, func(done, total int) {
		if !killed && done >= total/2 {
			var pid int
			fmt.Sscan(os.Getenv("SERVER0"), &pid)
			killed = syscall.Kill(pid, syscall.SIGKILL) == nil
		}
	})(t.Context(), pool))
	check(t, onSlices(items)(t.Context(), pool))
	after := pool.Status()
	for i, s := range after {
		t.Logf("%s: %d tiles and jobs in all, %d of them before the kill; error: %v", s.Device.Name, s.Done, before[i].Done, s.LastError)
	}
	if !killed || !after[0].SetAside || !errors.Is(after[0].LastError, cleat.ErrDeviceLost) {
		t.Error("the first server was not set aside")
	}
	check(t, pool.Close())
}
