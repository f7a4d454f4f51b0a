package trace

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// WriteTable writes the totals of each device, the longest first.
func (r *Recorder) WriteTable(out io.Writer) error {
	r.catchUp()
	var rows []*total
	r.mu.Lock()
	for _, t := range r.totals {
		rows = append(rows, new(*t))
	}
	r.mu.Unlock()
	slices.SortStableFunc(rows, func(a, b *total) int {
		return cmp.Or(cmp.Compare(a.device, b.device), cmp.Compare(b.sum, a.sum), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
	ms := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for i, t := range rows {
		if i == 0 || t.device != rows[i-1].device {
			fmt.Fprintf(w, "%s\nCOUNT\tTOTAL ms\tMEAN ms\tMIN ms\tMAX ms\tMB\tGB/s\t  COMMAND\n", t.device)
		}
		var size, rate string
		if t.bytes > 0 {
			size = fmt.Sprintf("%.3f", float64(t.bytes)/1e6)
		}
		if t.bytes > 0 && t.sum > 0 {
			rate = fmt.Sprintf("%.2f", float64(t.bytes)/float64(t.sum))
		}
		fmt.Fprintf(w, "%d\t%.3f\t%.3f\t%.3f\t%.3f\t%s\t%s\t  %s\n", t.count, ms(t.sum), ms(t.sum)/float64(t.count), ms(t.least), ms(t.most),
			size, rate, strings.Join(strings.Fields(string(t.kind)+" "+t.name), " "))
	}
	return w.Flush()
}
