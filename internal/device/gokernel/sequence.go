package gokernel

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A sequence gives all its launches one record, and looks at that once, at its end.
type sequence struct {
	driver.Sequence
	d      *Device
	record *record // nil if no kernel reports
	dirty  bool    // the record has a fault, or a cancelled kernel may yet write one
}

// NewSequence is [driver.NewSequence] for steps that may have the kernels of this package.
func (d *Device) NewSequence(steps []driver.Step) (_ driver.Sequence, err error) {
	s := &sequence{d: d}
	inner := make([]driver.Step, 0, len(steps)+1)
	for _, step := range steps {
		if k, isGo := step.Kernel.(*kernel); isGo {
			if step.Launch, err = s.complete(k, &step.Launch); err != nil {
				return nil, err
			}
			step.Kernel = k.inner
		}
		inner = append(inner, step)
	}
	if r := s.record; r != nil && r.mirror != nil {
		inner = append(inner, driver.Step{Dst: whole(r.mirror), Src: whole(r.buffer)})
	}
	if s.Sequence, err = driver.NewSequence(d.Device, inner); err != nil {
		s.freeRecord()
		return nil, err
	}
	return s, nil
}

// complete is kernel.complete for a launch that is kept, and so never goes back to the pool.
func (s *sequence) complete(k *kernel, l *driver.Launch) (_ driver.Launch, err error) {
	if !k.reports {
		return k.complete(l, nil).Launch, nil
	}
	if s.record == nil {
		if s.record, err = s.d.takeRecord(); err != nil {
			return driver.Launch{}, err
		}
	}
	return k.complete(l, s.record).Launch, nil
}

func (s *sequence) Run(ctx context.Context) error {
	r := s.record
	if r == nil {
		return inGoTerms(s.Sequence.Run(ctx))
	}
	if s.dirty {
		if err := r.buffer.Fill(ctx, 0, recordSize, noFault[:]); err != nil {
			return err
		}
	}
	source := r.buffer
	if r.mirror != nil {
		source = r.mirror
	}
	err := inGoTerms(s.Sequence.Run(ctx))
	if err == nil {
		err = r.read(ctx, source)
	}
	s.dirty = err != nil
	return err
}

func (s *sequence) Close() {
	s.Sequence.Close()
	s.freeRecord()
}

func (s *sequence) freeRecord() {
	switch {
	case s.record == nil:
	case s.dirty:
		s.record.close()
	default:
		s.d.putRecord(s.record)
	}
}
