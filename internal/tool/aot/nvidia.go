package aot

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/store/bundled"
)

var (
	ptxEntry    = regexp.MustCompile(`Compiling entry function '(.+)' for '(.+)'`)
	ptxFunction = regexp.MustCompile(`Function properties for (\S+)`)
	ptxFigure   = regexp.MustCompile(`(\d+) (registers|bytes smem|bytes stack frame|bytes spill stores)`)
)

// parsePTXLog takes out of a log what NVIDIA's assembler says of each kernel.
func parsePTXLog(log string) (usage map[string]bundled.Usage, rest string) {
	usage = map[string]bundled.Usage{}
	var kernel, function string
	var kept strings.Builder
	for line := range strings.Lines(log) {
		if !strings.HasPrefix(line, "ptxas") || strings.HasPrefix(line, "ptxas warning") {
			kept.WriteString(line)
			continue
		}
		if m := ptxEntry.FindStringSubmatch(line); m != nil {
			kernel, function, usage[m[1]] = m[1], m[1], bundled.Usage{Architecture: m[2]}
		} else if m := ptxFunction.FindStringSubmatch(line); m != nil {
			function = m[1]
		}
		u, ok := usage[kernel]
		if !ok || function != kernel && !strings.Contains(line, "Used") {
			continue
		}
		fields := map[string]*int{
			"registers": &u.Registers, "bytes smem": &u.LocalMemory, "bytes stack frame": &u.ScratchMemory, "bytes spill stores": &u.SpillBytes,
		}
		for _, m := range ptxFigure.FindAllStringSubmatch(line, -1) {
			*fields[m[2]], _ = strconv.Atoi(m[1])
		}
		usage[kernel] = u
	}
	return usage, strings.TrimSpace(kept.String())
}

// completeUsage fills in what a log lacks. NVIDIA's driver cuts its log short
// after about a dozen kernels, so the others are assembled again, a few at a
// time. What assemble cannot tell stays unknown.
func completeUsage(usage map[string]bundled.Usage, ptx []byte, kernels []string, assemble func(ptx []byte) (log string)) {
	const batch = 8
	if !slices.ContainsFunc(kernels, func(name string) bool { return usage[name].Registers == 0 }) {
		return
	}
	text, _, _ := strings.Cut(strings.TrimRight(string(ptx), "\x00"), "\n.metadata_section")
	parts := strings.Split(text+"\n", "\n.entry ")
	// The log may have ended in the middle of any kernel's figures, so all are asked for.
	for names := range slices.Chunk(kernels, batch) {
		var some strings.Builder
		some.WriteString(parts[0])
		for _, part := range parts[1:] {
			if name, _, _ := strings.Cut(part, "("); slices.Contains(names, name) {
				some.WriteString("\n.entry " + part)
			} else {
				_, after, _ := strings.Cut(part+"\n", "\n}\n")
				some.WriteString("\n" + after)
			}
		}
		found, _ := parsePTXLog(assemble(append([]byte(some.String()), 0)))
		if len(found) == 0 {
			return
		}
		maps.Copy(usage, found)
	}
}

// multiprocessors has the limits that the CUDA programming guide gives.
var multiprocessors = map[string]struct {
	warps, groups    int
	shared, reserved int // KiB: in all, and what each group takes beyond its own
}{
	"sm_50": {64, 32, 64, 0}, "sm_52": {64, 32, 96, 0}, "sm_60": {64, 32, 64, 0}, "sm_61": {64, 32, 96, 0},
	"sm_70": {64, 32, 96, 0}, "sm_75": {32, 16, 64, 0}, "sm_80": {64, 32, 164, 1}, "sm_86": {48, 16, 100, 1},
	"sm_87": {48, 16, 164, 1}, "sm_89": {48, 24, 100, 1}, "sm_90": {64, 32, 228, 1}, "sm_100": {64, 32, 228, 1},
	"sm_120": {48, 24, 100, 1},
}

const warpSize = 32

// warps estimates how many of a kernel's warps a multiprocessor holds, in
// groups of the required size or of 256, and returns the most that it can.
func warps(u bundled.Usage) (active, limit int) {
	const quarters, registersPerLane, granule = 4, 512, 8
	sm, ok := multiprocessors[strings.TrimRight(u.Architecture, "af")]
	if !ok || u.Registers <= 0 || u.Registers > registersPerLane {
		return 0, 0
	}
	size := u.RequiredLocal[0] * u.RequiredLocal[1] * u.RequiredLocal[2]
	if size <= 0 {
		size = 256
	}
	perGroup := (size-1)/warpSize + 1
	byRegisters := quarters * (registersPerLane / granule / ((u.Registers-1)/granule + 1))
	groups := min(sm.groups, min(sm.warps, byRegisters)/perGroup, sm.shared<<10/max(u.LocalMemory+sm.reserved<<10, 1))
	return groups * perGroup, sm.warps
}

// PTX returns NVIDIA's text: all of it, or one kernel's if that is named.
func PTX(binary []byte, kernel string) (string, bool) {
	text := strings.TrimRight(string(binary), "\x00\n") + "\n"
	if kernel == "" {
		return text, true
	}
	start := strings.Index(text, ".entry "+kernel+"(")
	if start < 0 {
		return "", false
	}
	body, _, _ := strings.Cut(text[start:], "\n}\n")
	return body + "\n}\n", true
}
