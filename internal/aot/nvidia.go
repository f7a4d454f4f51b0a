package aot

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/bundled"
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
