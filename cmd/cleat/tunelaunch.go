package main

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// A tunedLaunch is the launch on a command line, for any candidate.
type tunedLaunch struct {
	*tuner
	call    call
	args    []any
	base    sizes          // the first candidate's grid
	lengths map[int]string // of local memory, by parameter
}

func (l *tunedLaunch) prepare(args []string, first map[string]any) (err error) {
	if err := l.parseLocals(first); err != nil {
		return err
	}
	c := &l.call
	l.lengths, args = map[int]string{}, slices.Clone(args)
	for i, p := range c.kernel.Params() {
		at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, p.Name+"=") })
		if p.Kind != cleat.LocalParam || at < 0 {
			continue
		}
		length, suffix, _ := strings.Cut(args[at][len(p.Name)+1:], ":")
		l.lengths[i], args[at] = length, strings.TrimSuffix(p.Name+"=1:"+suffix, ":")
	}
	if l.grid, err = c.read(args, l.outputs, l.grid); err != nil {
		return err
	}
	// Outputs take their size from the grid only if all candidates share it.
	if l.grid != "" {
		if l.base, err = evalSizes(l.grid, first); err != nil {
			return err
		}
		if !namesMacros(l.grid) {
			c.grid = l.base
		}
	}
	if l.args, err = c.prepare(); err != nil {
		return err
	}
	if l.base != nil {
		err = c.checkDimensions(l.base, l.base) // a candidate's group may span any dimension
	} else if err = c.checkGrid(); err == nil {
		l.base, err = c.inferGrid()
	}
	if err != nil {
		return err
	}
	if l.locals == nil && c.kernel.Info().RequiredLocal[0] == 0 {
		l.spec.Locals = l.usualLocals()
	}
	_, _, err = l.resolve(cleat.Candidate{Local: []int{1}, Defines: first})
	return err
}

func (l *tunedLaunch) parseLocals(first map[string]any) error {
	for _, text := range l.locals {
		if text == "auto" {
			l.spec.Locals = append(l.spec.Locals, nil)
			continue
		}
		local, err := evalSizes(text, first)
		switch {
		case err != nil:
			return err
		case !namesMacros(text):
			l.spec.Locals = append(l.spec.Locals, local)
		case len(l.locals) > 1:
			return usagef("--local %s names a macro, so it must be the only --local", text)
		}
		l.call.local = slices.Repeat(sizes{1}, len(local)) // it tells the grid's dimensions
	}
	return nil
}

// usualLocals returns the device's choice and the powers of two that suit the
// grid, in groups of 16 or more and no taller than wide.
func (l *tunedLaunch) usualLocals() [][]int {
	locals := [][]int{nil}
	limit := l.call.kernel.Info().MaxGroupSize
	fits := func(n, dim int) bool {
		return n == 1 || dim < len(l.base) && n/2 < l.base[dim] && (l.roundUp || l.base[dim]%n == 0)
	}
	for x := 1; x <= min(limit, 1024) && fits(x, 0); x *= 2 {
		for y := 1; y <= x && x*y <= min(limit, 1024) && fits(y, 1); y *= 2 {
			if x*y >= 16 {
				locals = append(locals, []int{x, y, 1}[:min(len(l.base), 3)])
			}
		}
	}
	return locals
}

// launch gives an empty range to a candidate whose sizes make no sense.
func (l *tunedLaunch) launch(c cleat.Candidate) (cleat.Range, []any) {
	grid, args, err := l.resolve(c)
	if err != nil {
		return cleat.Grid(0), nil
	}
	return grid, args
}

func (l *tunedLaunch) resolve(c cleat.Candidate) (grid cleat.Range, args []any, err error) {
	r := runner{grid: l.base, roundUp: l.roundUp}
	if r.local, err = l.localOf(c); err != nil {
		return grid, nil, err
	}
	if l.grid != "" {
		if r.grid, err = evalSizes(l.grid, c.Defines); err != nil {
			return grid, nil, err
		}
	}
	names := maps.Clone(c.Defines)
	if required := l.call.kernel.Info().RequiredLocal; r.local != nil {
		names["group"] = r.local.count()
	} else if required[0] != 0 {
		names["group"] = sizes(required[:]).count()
	}
	args = slices.Clone(l.args)
	for i, length := range l.lengths {
		p := l.call.params[i]
		n, err := evalSizes(length, names)
		if err == nil {
			p.in.text = n.String()
			args[i], err = l.call.localMemory(p)
		}
		if err != nil {
			return grid, nil, p.blame(err)
		}
	}
	return r.launchRange(), args, nil
}

var (
	plainSize = regexp.MustCompile(`^[\d\sx,*/]*$`)
	factor    = regexp.MustCompile(`[*/][^*/]*`)
)

func namesMacros(size string) bool { return size != "auto" && !plainSize.MatchString(size) }

// evalSizes reads sizes such as TILExTILE or 4096/ITEMS. Commas separate them if
// there are any, since a name may have an x. A quotient is rounded up.
func evalSizes(text string, names map[string]any) (sizes, error) {
	separator := "x"
	if _, isName := names[text]; isName || strings.Contains(text, ",") {
		separator = ","
	}
	var products []string
	for field := range strings.SplitSeq(text, separator) {
		product := 1
		for _, f := range factor.FindAllString("*"+field, -1) {
			word := strings.TrimSpace(f[1:])
			if value, ok := names[word]; ok {
				word = fmt.Sprint(value)
			}
			n, err := strconv.Atoi(word)
			switch {
			case err != nil || n < 1:
				return nil, usagef("in the size %s, %q is not a positive number or a macro of --try", text, word)
			case f[0] == '/':
				product = (product-1)/n + 1
			case product > math.MaxInt/n:
				return nil, usagef("the size %s is too large", text)
			default:
				product *= n
			}
		}
		products = append(products, strconv.Itoa(product))
	}
	return parseSizes(strings.Join(products, ","))
}
