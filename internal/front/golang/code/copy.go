package code

// Copy returns a copy of a statement, whose labels get names from rename. It shows each
// copied statement to visit, with its original.
func Copy(s *Stmt, rename func(label string) string, visit func(original, copied *Stmt)) *Stmt {
	labels := map[string]string{}
	for inner := range All([]*Stmt{s}) {
		if inner.Kind == Label {
			labels[inner.Name] = rename(inner.Name)
		}
	}
	return copyList([]*Stmt{s}, labels, visit)[0]
}

func copyList(list []*Stmt, labels map[string]string, visit func(original, copied *Stmt)) (out []*Stmt) {
	for _, s := range list {
		c := &Stmt{Kind: s.Kind, Pos: s.Pos, Name: s.Name, Text: s.Text, Body: copyList(s.Body, labels, visit), Else: copyList(s.Else, labels, visit)}
		// A label is only ever named by its own statement, and at the end of a goto.
		if s.Kind == Label {
			c.Name, c.Text = labels[s.Name], labels[s.Name]+":;"
		} else if before, label := s.Target(); labels[label] != "" {
			c.Text = before + "goto " + labels[label] + ";"
		}
		visit(s, c)
		out = append(out, c)
	}
	return out
}
