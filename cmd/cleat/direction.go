package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/ir"
)

// assign gives each parameter the input and the output that the command line has for it.
func (c *call) assign(values, outputs []string) error {
	for i, p := range c.kernel.Params() {
		use, role := c.usage.of(i, p)
		c.params = append(c.params, &param{Param: p, use: use, role: role})
		if c.usage.goTypes != nil {
			c.params[i].setGoType(c.usage.goTypes[i])
		}
	}
	// A file with a size can go either way, so it waits for the others.
	sized := map[*param][]*spec{}
	for i, arg := range slices.Concat(values, outputs) {
		name, value, ok := strings.Cut(arg, "=")
		p := c.find(name)
		switch {
		case !ok || value == "":
			return usagef("%q is not NAME=VALUE", arg)
		case p == nil:
			return usagef("kernel %s has no parameter %s; it has %s", c.kernel.Name(), name, describe(c.params))
		}
		s, err := parseSpec(value)
		if err == nil && p.inGo != nil {
			s.text = p.inGo.plainNumbers(s.text)
		}
		switch {
		case err != nil:
		case i >= len(values) || p.writable() && s.text == "-" || p.WriteOnly && s.isFile():
			err = p.setOutput(s)
		case p.writable() && s.size != nil && (s.format() == npyFormat || s.format() == pictureFormat):
			sized[p] = append(sized[p], s)
		default:
			err = p.set(&p.in, s)
		}
		if err != nil {
			return p.blame(usageError{err})
		}
	}
	for _, p := range c.params {
		for _, s := range sized[p] {
			if err := c.setSized(p, s); err != nil {
				return p.blame(usageError{err})
			}
		}
		if err := p.checkSuffixes(); err != nil {
			return p.blame(err)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(c.params), func(p *param) bool { return p.in != nil || p.out != nil })
	if len(missing) > 0 {
		return usagef("kernel %s needs a value for %s", c.kernel.Name(), describe(missing))
	}
	return nil
}

func describe(params []*param) string {
	var names []string
	for _, p := range params {
		names = append(names, fmt.Sprintf("%s (%s)", p.Name, p.Type))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func (p *param) writable() bool { return p.isMemory() && !p.ReadOnly }

// set fills p.in or p.out.
func (p *param) set(slot **spec, s *spec) error {
	switch {
	case *slot != nil:
		return fmt.Errorf("it is given twice: %s and %s", (*slot).text, s.text)
	case s.format() == otherFormat && p.isMemory():
		return s.errOtherFormat()
	}
	*slot = s
	return nil
}

func (p *param) setOutput(s *spec) error {
	switch {
	case !p.writable():
		return fmt.Errorf("the kernel cannot write to it, so %s cannot be its output", s.text)
	case !s.isFile() && s.text != "-":
		return fmt.Errorf("the output %s is neither a file nor -", s.text)
	}
	return p.set(&p.out, s)
}

// setSized takes NAME=FILE:SIZE for the input or the output of a writable parameter.
func (c *call) setSized(p *param, s *spec) error {
	_, err := os.Stat(s.text)
	isNew := errors.Is(err, fs.ErrNotExist)
	switch use := p.use; {
	case p.out != nil, use.Reads && !use.Writes:
		return p.set(&p.in, s)
	case p.in != nil, isNew, use.Writes && !use.Reads:
		return p.setOutput(s)
	case !use.Writes: // nor does it read
		return p.set(&p.in, s)
	}
	return c.errDoubt(p, s, "add -o "+p.Name+"=RESULT.npy, or leave out the size")
}

// errDoubt asks whether the file s is to be read, or replaced from zeros.
func (c *call) errDoubt(p *param, s *spec, toRead string) error {
	why := "the kernel both reads and writes it"
	if !c.usage.known() {
		why = "cleat cannot tell whether the kernel reads it"
	}
	return usagef("%s exists, and %s; to read it, %s; to start from zeros and replace it, write %s=zeros -o %[4]s=%s", s.text, why, toRead, p.Name, s.typed)
}

// checkStart refuses to replace a file from zeros, if the kernel may be meant to work on it.
func (c *call) checkStart(p *param) error {
	inPlace := p.use.Reads && p.use.Writes
	if c.discard || !inPlace || p.in != nil || !p.out.isFile() {
		return nil
	}
	// Sums start from zeros at every run, but to add to each pixel is to edit a picture.
	edits := p.role.Consumed || p.out.format() == pictureFormat && p.use.Reach == ir.Own
	if file, err := os.Stat(p.out.text); edits && err == nil && file.Size() > 0 {
		return c.errDoubt(p, p.out, "add "+p.Name+"="+p.out.text)
	}
	return nil
}

// checkResults refuses a run whose results would be lost, or would replace
// something that it needs.
func (c *call) checkResults() error {
	if c.discard {
		return nil
	}
	saves := slices.ContainsFunc(c.params, func(p *param) bool { return p.out != nil })
	for _, p := range c.params {
		switch use := p.use; {
		case !p.writable():
		case p.out == nil && use.Writes && !saves:
			out, keep := c.likeliestOutput(), ""
			if out.use.Reads {
				keep = fmt.Sprintf("keep %s=%s and ", out.Name, out.in.typed)
			}
			return usagef("nothing would be saved: %sname an output, as in -o %s=result.npy, or -o %[2]s=- to print it", keep, out.Name)
		case p.out == nil && use.Writes && !use.Reads && p.in.isFile():
			return p.blame(usagef("the kernel only writes it, and %s would only be read; write -o %s=%s to replace the file, or %[2]s=zeros to save nothing", p.in.text, p.Name, p.in.typed))
		case p.in == nil && use.Reads && !use.Writes && p.out.isFile():
			return p.blame(usagef("the kernel only reads it, so %s would be filled with zeros; to read the file, write %s=%s without -o", p.out.text, p.Name, p.out.typed))
		}
	}
	return c.claimFiles()
}

// likeliestOutput returns the last parameter that the kernel may write.
func (c *call) likeliestOutput() (last *param) {
	for _, p := range c.params {
		if p.writable() && p.use.Writes {
			last = p
		}
	}
	return last
}

// claimFiles enters the parameters' files in the ledger.
func (c *call) claimFiles() error {
	// A parameter that is given one file both ways has asked for it to be replaced.
	updated := func(path string) bool {
		return slices.ContainsFunc(c.params, func(p *param) bool {
			return p.in.isFile() && p.out.isFile() && sameFile(p.in.text, path) && sameFile(p.out.text, path)
		})
	}
	for _, p := range c.params {
		takesFiles := p.isMemory() || p.Kind == cleat.ValueParam && p.Lanes != 1
		if takesFiles && p.in.isFile() && !updated(p.in.text) {
			c.files.reads(p.in.text, "the input of "+p.Name)
		}
	}
	for _, p := range c.params {
		if !p.out.isFile() {
			continue
		}
		if err := c.files.writes(p.out.text, "the output of "+p.Name); err != nil {
			return err
		}
		if err := checkWritable(p.out.text); err != nil {
			return p.blame(err)
		}
	}
	return nil
}
