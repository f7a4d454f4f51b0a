package host

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// CopyRect implements [driver.RectCopier].
func (d *device) CopyRect(_ context.Context, dst, src driver.Rect) error {
	lane, kind, size := trace.Calls, trace.Copy, src.Width*src.Rows
	if dst.Memory == nil {
		lane, kind = trace.Transfers, trace.Read
	} else if src.Memory == nil {
		lane, kind = trace.Transfers, trace.Write
	}
	defer d.trace.Time().Stop(lane, kind, "", size)
	if dst.Memory == src.Memory { // they may overlap
		block, err := allocate(size, nil)
		if err != nil {
			return err
		}
		defer block.Release()
		between := driver.Rect{Host: block.Data, Pitch: src.Width, Width: src.Width, Rows: src.Rows}
		copyRows(between, src)
		src = between
	}
	copyRows(dst, src)
	return nil
}

func copyRows(dst, src driver.Rect) {
	for y := range src.Rows {
		copy(rowOf(dst, y), rowOf(src, y))
	}
}

func rowOf(r driver.Rect, y int) []byte {
	if r.Memory == nil {
		return r.Host[y*r.Pitch:][:r.Width]
	}
	return bytesOf(r.Row(y))
}
