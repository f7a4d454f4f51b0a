//go:build unix

package algo

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cleat-go/cleat"
)

func TestReadOnlyOutputLeavesTheOtherAsItWas(t *testing.T) {
	r := onBuiltin(t)
	zeros := must(unix.Mmap(-1, 0, 3, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON))
	defer unix.Munmap(zeros)
	readOnly, x := must(cleat.Wrap(r.e.dev, zeros)), upload(r, []uint8{3, 1, 2})
	defer readOnly.Close()
	for _, err := range []error{
		SortByKey(r.ctx, r.e, x, readOnly),
		SortByKey(r.ctx, r.e, readOnly, x),
		MapMany(r.ctx, r.e, []Output{Set(x, "1"), Set(readOnly, "1")}),
	} {
		if !errors.Is(err, cleat.ErrReadOnly) {
			t.Errorf("got %v, want ErrReadOnly", err)
		}
	}
	expect(r, "x", download(r, x), []uint8{3, 1, 2}, equal)
}
