package main

import (
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// longWork is how long work runs before its progress is shown.
const longWork = time.Second

// A progress is a bar, or a spinner for work that reports no total.
type progress struct {
	done, total atomic.Int64
	stop, ended chan struct{}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// startProgress shows long work on w, if that is a terminal.
func startProgress(w io.Writer, label string) *progress {
	if !isTerminal(w) {
		w = io.Discard
	}
	return showProgress(w, label, longWork)
}

func showProgress(w io.Writer, label string, delay time.Duration) *progress {
	p := &progress{stop: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		var bar *progressbar.ProgressBar
		// A terminal that cannot be written to is no reason to stop the work.
		for wait := delay; ; wait = 100 * time.Millisecond {
			select {
			case <-p.stop:
				if bar != nil {
					_ = bar.Clear()
				}
				return
			case <-time.After(wait):
			}
			total := p.total.Load()
			if bar == nil || total > 0 && total != bar.GetMax64() {
				bar = newBar(w, label, total)
			}
			_ = bar.Set64(p.done.Load())
			_ = bar.RenderBlank()
		}
	}()
	return p
}

func newBar(w io.Writer, label string, total int64) *progressbar.ProgressBar {
	if total == 0 {
		total = -1
	}
	return progressbar.NewOptions64(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(label),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetSpinnerChangeInterval(0))
}

func (p *progress) set(done, total int) {
	p.total.Store(int64(total))
	p.done.Store(int64(done))
}

// end takes the bar off the terminal.
func (p *progress) end() {
	close(p.stop)
	<-p.ended
}
