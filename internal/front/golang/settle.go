package golang

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// On a GPU, a branch for each check keeps loads from overlapping, and noting a panic without
// a branch costs several instructions. So a check only gives its condition, and stays open.
// One branch then settles all that are open, before anything that depends on a panic:
//
//	ok = GO_INDEX(0, ...); x = ok ? a[i] : 0; ok2 = GO_INDEX(1, ...); y = ok2 ? b[i] : 0;
//	GO_SETTLE(go_ok0 & go_ok1, GO_BLAME(1) GO_BLAME(0))

// maxOpen is the number of slots that GO_BEGIN declares for open checks.
const maxOpen = 8

// settleChecks gives each check of a list its slot, and adds the statements that settle them.
func settleChecks(list []*code.Stmt) (out []*code.Stmt) {
	open := 0
	settle := func() {
		if open > 0 {
			out = append(out, &code.Stmt{Pos: out[len(out)-1].Pos, Text: settlement(open)})
			open = 0
		}
	}
	for _, s := range list {
		switch {
		case isCheck(s):
			if open == maxOpen {
				settle()
			}
			// A check is written with slot 0, and no string comes before that.
			s.Text = strings.Replace(s.Text, "(0, ", fmt.Sprintf("(%d, ", open), 1)
			open++
		case !runsOn(s):
			settle()
			s.Body, s.Else = settleChecks(s.Body), settleChecks(s.Else)
		}
		out = append(out, s)
	}
	settle()
	return out
}

// settlement blames the last check first, so that the first one to fail has the last word.
func settlement(open int) string {
	var passed, blames []string
	for slot := range open {
		passed = append(passed, fmt.Sprint("go_ok", slot))
		blames = append(blames, fmt.Sprintf("GO_BLAME(%d)", open-1-slot))
	}
	return "GO_SETTLE(" + strings.Join(passed, " & ") + ", " + strings.Join(blames, " ") + ")"
}

func isCheck(s *code.Stmt) bool {
	for name := range code.Names(s.Text) {
		if name == "GO_CHECK" || name == "GO_INDEX" {
			return true
		}
	}
	return false
}

// runsOn reports whether checks may stay open across a statement: items enter it at its top,
// leave it at its bottom, and meet none of the prelude's checks and barriers in it.
func runsOn(s *code.Stmt) bool {
	if s.Kind != code.Effect && s.Kind != code.Define && s.Kind != code.Block {
		return false
	}
	for name := range code.Names(s.Text) {
		if name == "goto" || strings.HasPrefix(name, "GO_") {
			return false
		}
	}
	for _, part := range [][]*code.Stmt{s.Body, s.Else} {
		for _, inner := range part {
			if !runsOn(inner) {
				return false
			}
		}
	}
	return true
}

// awaited returns the condition, in C, under which others may wait for an item that has
// panicked: at a barrier, in a function of its sub-group, or for a lock that it holds.
func (k *kernel) awaited() string {
	for s := range code.All(k.out.Body) {
		for name := range code.Names(s.Text) {
			if strings.HasPrefix(name, "go_atomic") || strings.Contains(name, "sub_group") {
				return "1"
			}
		}
	}
	if len(k.barriers) > 0 {
		return "GO_BARRIERS_WAIT"
	}
	return "0"
}
