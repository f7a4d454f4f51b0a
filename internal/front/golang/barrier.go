package golang

import (
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// On a driver, a barrier that only some of a group reach is undefined: PoCL then runs items
// on paths that they did not take, past their checks. So unless all items surely reach the
// same barriers, the kernel gets one barrier only. Each item comes there from where it would
// have waited, and goes back if all have come from the same place.
//
// PoCL gets that form of every kernel with barriers. Version 5's compiler ends the process
// on some others, although all their items take the same way.

// A meeting says where a kernel's items meet at one barrier.
type meeting struct {
	directive string
	// choose returns a statement that is one text there, and another elsewhere.
	choose func(there, elsewhere string) string
}

var (
	// The macros of this form know of the device that makes its own checks.
	onDrivers = meeting{"#ifndef __CLEAT_CHECKS__", func(there, _ string) string { return there }}
	onPoCL    = meeting{"#ifdef POCL_DEVICE_ADDRESS_BITS", func(there, elsewhere string) string {
		return fmt.Sprintf("GO_ON_POCL(%s, %s)", there, elsewhere)
	}}
)

// A barrier is a call of Item.Barrier.
type barrier struct {
	stmt *code.Stmt
	site string
}

func (k *kernel) barrier() {
	text := "GO_WAIT"
	for l := k.loop; l != nil; l = l.outer {
		if !l.bounded {
			text, k.stopsGroups = "GO_LOOP_BARRIER", true
		}
	}
	k.barriers = append(k.barriers, barrier{k.effect("%s", text), k.site("barrier", "")})
}

// mayDiverge reports whether the items of a group might not all reach the same barriers.
func (k *kernel) mayDiverge() bool {
	if len(k.barriers) == 0 {
		return false
	}
	// What is written may be read in a race, or through a pointer that hides its name.
	varying := append(subGroupNames(), "get_global_id", "get_local_id", "GO_FAULTED")
	for name, memory := range k.memories {
		if memory.isWritten() {
			varying = append(varying, name)
		}
	}
	divergent := code.Divergent(k.block, varying)
	for _, b := range k.barriers {
		if divergent[b.stmt] {
			return true
		}
	}
	return false
}

// meetAtOneBarrier rewrites the block for the devices of m.
func (k *kernel) meetAtOneBarrier(m meeting) {
	only := func(write func()) {
		s := k.emit(code.Conditional, "", m.directive)
		s.Body = k.nested(write)
	}
	body := k.block
	k.block = nil
	only(func() {
		k.effect("GO_START")
		for i, b := range k.barriers {
			b.stmt.Text = m.choose(fmt.Sprintf("GO_BARRIER_AT(%d)", i+1), b.stmt.Text)
			k.effect("GO_RESUME(%d, go_resume%[1]d)", i+1)
		}
		k.unloop(body, m)
	})
	k.block = append(k.block, body...)
	only(func() {
		k.effect("GO_MEET")
		for i, b := range k.barriers {
			k.effect("GO_AGREE(%d, %s)", i+1, b.site)
		}
		k.effect("GO_PART")
	})
}

// unloop sends each way back around a barrier through GO_START. A loop could otherwise be
// entered in its middle, which makes PoCL's compiler crash.
func (k *kernel) unloop(body []*code.Stmt, m meeting) {
	places := len(k.barriers)
	back := func(label string) string {
		places++
		k.effect("GO_RESUME(%d, %s)", places, label)
		return m.choose(fmt.Sprintf("GO_BACK(%d)", places), "")
	}
	isBarrier := func(s *code.Stmt) bool { return slices.Contains(slices.Collect(code.Names(s.Text)), "GO_BARRIER_AT") }
	barriers, before := 0, map[string]int{} // how many have come so far, and before each label
	for _, s := range slices.Collect(code.All(body)) {
		_, label := s.Target()
		earlier, backwards := before[label]
		switch {
		case isBarrier(s):
			barriers++
		case s.Kind == code.Label:
			before[s.Name] = barriers
		case backwards && earlier < barriers:
			s.Text = back(label) + " " + s.Text
		case s.Kind == code.Loop && slices.ContainsFunc(slices.Collect(code.All(s.Body)), isBarrier):
			head := k.newName("loop")
			first := &code.Stmt{Kind: code.Label, Pos: s.Pos, Name: head, Text: head + ":;"}
			s.Body = slices.Concat([]*code.Stmt{first}, s.Body, []*code.Stmt{{Pos: s.Pos, Text: back(head)}})
		}
	}
}
