//go:build !unix && !windows

package hostmem

import "errors"

const canMap = false

func mapPages(int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapPages([]byte) {}
