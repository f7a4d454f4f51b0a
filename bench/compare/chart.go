package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

// The chart's measures, in pixels.
const (
	chartWidth, plotLeft, plotRight = 760, 190, 700
	plotTop, barHeight, rowGap      = 74, 12, 5
)

var barColours = []string{"#0b6fa4", "#e69f00"}

// A chartRow is a heading, or has a ratio for each SIMD level.
type chartRow struct {
	label  string
	bold   bool
	ratios []float64
}

func (r *report) chartRows() (rows []chartRow) {
	for _, s := range r.suites {
		part := make([]chartRow, len(s.runs))
		mean := chartRow{label: s.name + ", geometric mean", bold: true}
		for _, column := range r.levels() {
			ratios := r.ratios(s.runs, column)
			for i, x := range ratios {
				part[i] = chartRow{label: s.runs[i].name, ratios: append(part[i].ratios, x)}
			}
			mean.ratios = append(mean.ratios, geometricMean(ratios))
		}
		rows = slices.Concat(rows, part, []chartRow{mean, {}})
	}
	return rows
}

// writeChart draws a bar from 1 to each ratio, on a logarithmic axis, so that
// half as fast looks as bad as twice as fast looks good.
func (r *report) writeChart(b *bytes.Buffer) {
	rows := r.chartRows()
	low, high := -1.0, 1.0 // powers of two
	for _, w := range rows {
		for _, x := range w.ratios {
			if !math.IsNaN(x) {
				low, high = min(low, math.Floor(math.Log2(x)-0.25)), max(high, math.Ceil(math.Log2(x)))
			}
		}
	}
	at := func(ratio float64) float64 { return plotLeft + (math.Log2(ratio)-low)/(high-low)*(plotRight-plotLeft) }
	text := func(x, y float64, attributes, s string) {
		fmt.Fprintf(b, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes, html.EscapeString(s))
	}
	bar := func(from, to, y float64, level int) {
		fmt.Fprintf(b, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
			min(from, to), y, math.Abs(to-from), barHeight-1, barColours[level%len(barColours)])
	}
	pitch := float64(barHeight*len(r.levels()) + rowGap)
	height := plotTop + pitch*float64(len(rows))
	fmt.Fprintf(b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %.0f" width="%[1]d" font-family="sans-serif" font-size="11" fill="#222">`+
		"\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n", chartWidth, height)
	text(16, 24, `font-size="15" font-weight="bold"`, "cleat's speed over the faster CPU driver's")
	text(16, 42, `fill="#555"`, processor())
	for level, column := range r.levels() {
		x := float64(plotRight - 60 - 80*(len(r.levels())-1-level))
		bar(x, x+barHeight, 32, level)
		text(x+barHeight+4, 42, `fill="#555"`, r.devices[column].info.Engine)
	}
	for power := low; power <= high; power++ {
		x, colour := at(math.Exp2(power)), "#ddd"
		if power == 0 {
			colour = "#222"
		}
		fmt.Fprintf(b, "<path d=\"M%.1f %dV%.0f\" stroke=\"%s\"/>\n", x, plotTop-4, height-pitch, colour)
		text(x, plotTop-9, `text-anchor="middle"`, fmt.Sprintf("%g×", math.Exp2(power)))
	}
	for i, w := range rows {
		y, style := plotTop+pitch*float64(i), `text-anchor="end"`
		if w.bold {
			style += ` font-weight="bold"`
		}
		if w.label != "" {
			text(plotLeft-10, y+(pitch-rowGap)/2+3, style, w.label)
		}
		for level, x := range w.ratios {
			if y := y + float64(level*barHeight); !math.IsNaN(x) {
				bar(at(1), at(x), y, level)
				text(max(at(x), at(1))+4, y+barHeight-3, `font-size="10"`, figure(x, "×"))
			}
		}
	}
	b.WriteString("</svg>\n")
}
