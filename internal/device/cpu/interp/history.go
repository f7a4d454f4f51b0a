package interp

import "github.com/cleat-go/cleat/internal/ir"

// record is an access that happened.
type record struct {
	item  int64 // counts from 1 through all groups; 0 for no access
	phase uint32
	pos   ir.Pos
}

// history has a record for each byte of a region. A page exists once it is
// touched, and has one record to a word until part of a word is touched.
type history struct {
	pages [][]record
}

const (
	pageSize = 1024
	wordSize = 4
)

func (h *history) at(offset int64) record {
	n := offset / pageSize
	if n >= int64(len(h.pages)) || h.pages[n] == nil {
		return record{}
	}
	page := h.pages[n]
	return page[offset%pageSize*int64(len(page))/pageSize]
}

// update offers change each record of size bytes from offset.
func (h *history) update(offset, size int64, change func(*record)) {
	partial := (offset|size)%wordSize != 0
	for end := offset + size; offset < end; {
		page := h.page(offset/pageSize, partial)
		grain := pageSize / int64(len(page))
		change(&page[offset%pageSize/grain])
		offset += grain
	}
}

func (h *history) page(n int64, byByte bool) []record {
	if missing := n + 1 - int64(len(h.pages)); missing > 0 {
		h.pages = append(h.pages, make([][]record, missing)...)
	}
	if h.pages[n] == nil {
		h.pages[n] = make([]record, pageSize/wordSize)
	}
	if words := h.pages[n]; byByte && len(words) < pageSize {
		h.pages[n] = make([]record, pageSize)
		for i := range h.pages[n] {
			h.pages[n][i] = words[i/wordSize]
		}
	}
	return h.pages[n]
}
