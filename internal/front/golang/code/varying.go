package code

import "strings"

// Assigned returns the variable that a statement may assign, which is always its first name.
func (s *Stmt) Assigned() string {
	for name := range Names(strings.TrimPrefix(s.Text, "for (")) {
		return name
	}
	return ""
}

// Target returns the label that a statement ends by going to, and the text before that.
func (s *Stmt) Target() (before, label string) {
	before, label, _ = strings.Cut(s.Text, "goto ")
	return before, strings.TrimSuffix(label, ";")
}

// A span is the statements from one index up to and including another, in the order of [All].
type span struct{ first, last int }

// Divergent returns the statements that the work-items of a group might not all run, or not
// equally often, given the names whose values may differ between them. It errs towards more.
func Divergent(body []*Stmt, varying []string) map[*Stmt]bool {
	d := divergence{labels: map[string]int{}, users: map[string][]int{}, varies: map[string]bool{}}
	d.number(body)
	d.controlled = make([]bool, len(d.list))
	for _, name := range varying {
		d.vary(name)
	}
	for len(d.work) > 0 {
		i := d.work[len(d.work)-1]
		d.work = d.work[:len(d.work)-1]
		d.affect(i)
	}
	out := map[*Stmt]bool{}
	for i, s := range d.list {
		if d.controlled[i] {
			out[s] = true
		}
	}
	return out
}

type divergence struct {
	list   []*Stmt
	within []span // what each statement holds
	loops  []int  // the innermost Loop around each, or -1
	labels map[string]int
	users  map[string][]int

	varies     map[string]bool
	controlled []bool
	work       []int // statements that have come to differ between items
}

func (d *divergence) number(list []*Stmt) {
	var visit func(list []*Stmt, loop int)
	visit = func(list []*Stmt, loop int) {
		for _, s := range list {
			i := len(d.list)
			d.list, d.within, d.loops = append(d.list, s), append(d.within, span{}), append(d.loops, loop)
			if s.Kind == Label {
				d.labels[s.Name] = i
			}
			for name := range Names(s.Text) {
				d.users[name] = append(d.users[name], i)
			}
			inner := loop
			if s.Kind == Loop {
				inner = i
			}
			visit(s.Body, inner)
			visit(s.Else, inner)
			d.within[i] = span{i + 1, len(d.list) - 1}
		}
	}
	visit(list, -1)
}

func (d *divergence) vary(name string) {
	if !d.varies[name] {
		d.varies[name] = true
		d.work = append(d.work, d.users[name]...)
	}
}

// affect follows up a statement that reads something varying, or is itself divergent.
func (d *divergence) affect(i int) {
	s := d.list[i]
	d.control(d.within[i])
	_, label := s.Target()
	to, jumps := d.labels[label]
	switch {
	case jumps:
		// The items are together again at the label, unless they left a loop for it.
		d.control(span{min(i, to), max(i, to) - 1})
		for l := d.loops[i]; l >= 0 && (to < l || to > d.within[l].last); l = d.loops[l] {
			d.control(d.within[l])
		}
	case s.Kind != Label && s.Kind != Loop && !strings.HasPrefix(s.Text, "if ("):
		d.vary(s.Assigned())
	}
}

func (d *divergence) control(s span) {
	for i := s.first; i <= s.last; i++ {
		if !d.controlled[i] {
			d.controlled[i] = true
			d.work = append(d.work, i)
		}
	}
}
