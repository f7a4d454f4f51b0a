package pool

import (
	"context"
	"sync"
)

// A Hook precedes a call to a device of a pool, and may refuse it. If finish is not
// nil, it follows the call, and turns the call's error into the caller's. The slice
// of uses is lent until then.
//
// A device holds its hooks as values, so that a program without a pool does not link
// them. Go allocates whatever is passed to such a value, so a hook is not given the call.
type Hook func(ctx context.Context, uses []Use) (finish func(error) error, refusal error)

// useLists lets the list of a call's uses stay on its caller's stack.
var useLists = sync.Pool{New: func() any { return new([]Use) }}

// Call makes a call that has the given uses, unless the hook refuses it.
func (hook Hook) Call(ctx context.Context, uses []Use, call func() error) error {
	lent := useLists.Get().(*[]Use)
	*lent = append((*lent)[:0], uses...)
	defer func() {
		clear(*lent)
		useLists.Put(lent)
	}()
	finish, err := hook(ctx, *lent)
	if err != nil {
		return err
	}
	err = call()
	if finish != nil {
		return finish(err)
	}
	return err
}
