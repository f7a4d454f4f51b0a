package main

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// childVariable makes the process a child, which measures on the device that it names.
const childVariable = "CLEAT_COMPARE_DEVICE"

// A request asks a child to measure a case or the cost of a launch, or to list devices.
type request struct {
	Name         string
	File         string
	Photo        string // for one of darktable's kernels
	Picture      []int
	Launch, List bool
}

type reply struct {
	Result  *benchcase.Result
	Cost    benchcase.LaunchCost
	Devices []cleat.DeviceInfo
	Error   string
}

// serve answers requests until its input ends.
func serve(selection string, in io.Reader, out io.Writer) error {
	dev, err := cleat.Open(cleat.Select(selection), cleat.Output(os.Stderr))
	if err != nil {
		return err
	}
	defer dev.Close()
	for requests, replies := gob.NewDecoder(in), gob.NewEncoder(out); ; {
		var q request
		if err := requests.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r reply
		switch ctx := context.Background(); {
		case q.List:
			r.Devices, err = cleat.Devices()
		case q.Launch:
			r.Cost, err = benchcase.MeasureLaunch(ctx, dev)
		default:
			r.Result, err = q.measure(ctx, dev)
		}
		if err != nil {
			r.Error = fmt.Sprintf("%+v", err)
		}
		runtime.GC() // now, and not while another device is timed
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
}

func (q *request) load() (*benchcase.Case, error) {
	if q.Photo != "" {
		return filterCase(q)
	}
	source, err := os.ReadFile(q.File)
	if err != nil {
		return nil, err
	}
	return benchcase.Parse(q.File, string(source))
}

func (q *request) measure(ctx context.Context, dev *cleat.Device) (*benchcase.Result, error) {
	c, err := q.load()
	if err != nil {
		return nil, err
	}
	return c.Measure(ctx, dev, func() (*cleat.Program, error) {
		return dev.Compile(ctx, cleat.File(os.DirFS(filepath.Dir(q.File)), filepath.Base(q.File)))
	})
}

// A child is a process that holds one device. It starts when first asked, and
// again after a crash.
type child struct {
	selection string
	env       []string
	stderr    io.Writer

	cmd      *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func (c *child) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), childVariable+"="+c.selection), c.env...), c.stderr
	for name, value := range benchcase.CachesOff {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.input, c.requests, c.replies = cmd, in, gob.NewEncoder(in), gob.NewDecoder(out)
	return nil
}

func (c *child) ask(q request) (r reply, err error) {
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return r, err
		}
	}
	if err = c.requests.Encode(q); err == nil {
		err = c.replies.Decode(&r)
	}
	switch {
	case err != nil:
		return r, fmt.Errorf("its process ended: %w", cmp.Or(c.stop(), err))
	case r.Error != "":
		return r, errors.New(r.Error)
	}
	return r, nil
}

func (c *child) stop() error {
	cmd := c.cmd
	if c.cmd = nil; cmd == nil {
		return nil
	}
	c.input.Close()
	return cmd.Wait()
}
