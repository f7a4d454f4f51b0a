package trace

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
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
	var text []byte
	var lines []line
	for i, t := range rows {
		lines = append(lines, t.line())
		if i == len(rows)-1 || t.device != rows[i+1].device {
			text, lines = appendTable(text, t.device, lines), nil
		}
	}
	_, err := out.Write(text)
	return err
}

// A line is the figures of one total, and then its command.
type line []string

func (t *total) line() line {
	var size, rate string
	if t.bytes > 0 {
		size = fmt.Sprintf("%.3f", float64(t.bytes)/1e6)
	}
	if t.bytes > 0 && t.sum > 0 {
		rate = fmt.Sprintf("%.2f", float64(t.bytes)/float64(t.sum))
	}
	ms := func(d time.Duration, among float64) string {
		return fmt.Sprintf("%.3f", float64(d)/float64(time.Millisecond)/among)
	}
	command := strings.Join(strings.Fields(string(t.kind)+" "+t.name), " ")
	return line{fmt.Sprint(t.count), ms(t.sum, 1), ms(t.sum, float64(t.count)), ms(t.least, 1), ms(t.most, 1), size, rate, command}
}

// appendTable sets the figures flush right.
func appendTable(text []byte, device string, lines []line) []byte {
	const figures = 7
	lines = append([]line{{"COUNT", "TOTAL ms", "MEAN ms", "MIN ms", "MAX ms", "MB", "GB/s", "COMMAND"}}, lines...)
	var widths [figures]int
	for _, l := range lines {
		for i := range widths {
			widths[i] = max(widths[i], len(l[i]))
		}
	}
	text = append(text, device+"\n"...)
	for _, l := range lines {
		for i, width := range widths {
			text = fmt.Appendf(text, "  %*s", width, l[i])
		}
		text = append(text, "  "+l[figures]+"\n"...)
	}
	return text
}
