package trace

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func sample() *Recorder {
	const us, skew = time.Microsecond, time.Hour
	r := new(Recorder)
	gpu, cpu := r.AddDevice(`a "GPU"`), r.AddDevice("builtin")
	blur := Command{Lane: gpu.NewQueue(), Kind: Kernel, Name: "blur", Dims: 2, Global: [3]int{640, 480, 1}, Local: [3]int{16, 8, 1}}
	// The first took 5 µs to reach the driver, which the second shows.
	gpu.Add(Command{Lane: Transfers, Kind: Write, Bytes: 2e6}, 95*us, skew+100*us, skew+100*us, skew+300*us)
	gpu.Add(blur, 200*us, skew+200*us, skew+300*us, skew+1300*us)
	gpu.Collect(func() {
		gpu.Collect(nil)
		gpu.Add(blur, 210*us, skew+211*us, skew+1300*us, skew+4300*us)
	})
	for _, start := range []time.Duration{150 * us, 160 * us, 170*us + 500} { // the first two overlap
		r.add(span{Command{Lane: Calls, Kind: Kernel, Name: "sum", Dims: 1, Global: [3]int{9, 1, 1}}, cpu, start, start + 20*us, true})
	}
	return r
}

func TestFormats(t *testing.T) {
	for file, write := range map[string]func(*Recorder, io.Writer) error{"trace.json": (*Recorder).WriteJSON, "table.txt": (*Recorder).WriteTable} {
		var got bytes.Buffer
		err := write(sample(), &got)
		if want, _ := os.ReadFile("testdata/" + file); err != nil || got.String() != string(want) {
			t.Errorf("%s (%v):\n%s", file, err, &got)
		}
	}
}

func TestEmpty(t *testing.T) {
	var out bytes.Buffer
	if err := new(Recorder).WriteJSON(&out); err != nil || !json.Valid(out.Bytes()) {
		t.Errorf("got %s (%v)", &out, err)
	}
}

func TestTotalsOutlastTheTimeline(t *testing.T) {
	r := new(Recorder)
	d := r.AddDevice("d")
	for range MaxSpans + 7 {
		d.Add(Command{Kind: Kernel}, 0, 0, 0, 1)
	}
	var table bytes.Buffer
	if err := r.WriteTable(&table); err != nil || len(r.spans) != MaxSpans || r.dropped != 7 || !strings.Contains(table.String(), "250007") {
		t.Errorf("%d spans, %d dropped (%v):\n%s", len(r.spans), r.dropped, err, &table)
	}
}
