package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

type traceEvent struct {
	Ph, Name, Cat string
	Pid, Tid      int
	Ts, Dur       float64
	Args          struct {
		Name, Global, Local string
		Bytes               int
	}
}

// timeline returns a trace's commands, and the names of its processes and threads.
func timeline(text []byte) (spans []traceEvent, names map[int]string) {
	var file struct{ TraceEvents []traceEvent }
	Must(0, json.Unmarshal(text, &file))
	names = map[int]string{}
	for _, e := range file.TraceEvents {
		if e.Ph == "X" {
			spans = append(spans, e)
		} else {
			names[max(e.Pid, e.Tid)] = e.Args.Name
		}
	}
	return spans, names
}

func TestTrace(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		var trace cleat.Trace
		r.dev = r.open(cleat.Tracing(&trace))
		k, v := r.kernel(addSource), iota32(64)
		a, b := Must(cleat.Upload(r.dev, v)), Must(cleat.Upload(r.dev, v))
		Check(r, a.Write(r.ctx, v))
		Check(r, b.Fill(r.ctx, 3))
		r.run(k, cleat.Grid(64).Local(16), a, 1)
		q := Must(r.dev.NewQueue())
		for range 100 {
			Check(r, q.Launch(k, cleat.Grid(64), a, 1))
		}
		Check(r, q.Copy(b, a))
		Check(r, q.Wait(r.ctx))
		Equal(r, read[int32](r, b)[:2], 101, 102)

		var text bytes.Buffer
		Check(r, trace.WriteJSON(&text))
		spans, names := timeline(text.Bytes())
		var got []string
		for _, s := range spans {
			line := fmt.Sprint(names[s.Tid], ": ", s.Cat, " ", s.Name, " ", s.Args.Bytes, " ", s.Args.Global, " ", s.Args.Local)
			if line = strings.TrimSpace(line); len(got) == 0 || got[len(got)-1] != line {
				got = append(got, line)
			}
			if names[s.Pid] != r.dev.Name() || s.Dur < 0 || s.Ts > 600e6 {
				r.Errorf("the span %+v is on %q", s, names[s.Pid])
			}
		}
		Equal(r, got, "builds: build source.cl 0", "transfers: write write 256", "calls: fill fill 256", "calls: kernel k 0 64 16",
			"queue 1: kernel k 0 64", "queue 1: copy copy 256", "transfers: read read 256")

		Check(r, r.dev.Close())
		text.Reset()
		Check(r, trace.WriteTable(&text))
		if !regexp.MustCompile(`\n +101 .* kernel k\n`).Match(text.Bytes()) || !regexp.MustCompile(`\n +3 .* write\n`).Match(text.Bytes()) {
			r.Errorf("the table is\n%s", &text)
		}
	})
}

func TestTraceFromTheEnvironment(t *testing.T) {
	dir := t.TempDir()
	use := func() {
		r := builtinRig(t)
		Check(t, r.dev.Register("host", func(*cleat.Work, []int32) {}))
		r.run(Must(r.program(addSource).Kernel("host")), cleat.Grid(1), []int32{0})
		Check(t, r.dev.Close())
	}
	t.Setenv("CLEAT_TRACE", filepath.Join(dir, "trace.json"))
	use()
	use()
	spans, _ := timeline(Must(os.ReadFile(filepath.Join(dir, "trace.json"))))
	if len(spans) != 4 || spans[3].Name != "host" || spans[1].Pid == spans[3].Pid {
		t.Errorf("two devices traced %+v", spans)
	}
	t.Setenv("CLEAT_TRACE", filepath.Join(dir, "table.txt"))
	use()
	if table := Must(os.ReadFile(filepath.Join(dir, "table.txt"))); !bytes.Contains(table, []byte("kernel host\n")) {
		t.Errorf("the table is\n%s", table)
	}
	t.Setenv("CLEAT_TRACE", filepath.Join(dir, "missing", "trace.json"))
	Refused(t, Second(cleat.Open(cleat.Select("builtin"))), "CLEAT_TRACE", "missing")
}
