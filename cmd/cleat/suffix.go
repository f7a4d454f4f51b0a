package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// suffixes returns what the input's and the output's suffixes say together.
func (p *param) suffixes() spec {
	var s spec
	for _, from := range []*spec{p.in, p.out} {
		if from != nil {
			s.typ, s.channels = cmp.Or(s.typ, from.typ), cmp.Or(s.channels, from.channels)
			if s.size == nil {
				s.size = from.size
			}
		}
	}
	return s
}

// checkSuffixes refuses a suffix that would do nothing where it stands.
func (p *param) checkSuffixes() error {
	for _, s := range []*spec{p.in, p.out} {
		if s == nil {
			continue
		}
		writesPicture := s == p.out && s.format() == pictureFormat
		both := p.suffixes()
		switch {
		case !p.isMemory() && (s.size != nil || s.channels != 0):
			return usagef("in %s, a size and channels are only for a global or constant pointer or an image", s.typed)
		case p.Kind == cleat.SamplerParam && s.typed != s.text:
			return usagef("in %s, a sampler takes no suffix", s.typed)
		case s.raw && !s.isFile():
			return usagef("in %s, :raw is only for a file", s.typed)
		case (s.bits != 0 || s.clip) && !writesPicture:
			return usagef("in %s, :8bit, :16bit and :clip are only for a picture that is written", s.typed)
		case s.typ != 0 && s.typ != both.typ, s.size != nil && s.size.count() != both.size.count():
			return usagef("%s and %s are one memory, and differ in size or type", p.in.typed, s.typed)
		}
	}
	return nil
}

// checkChannels refuses a suffix for channels that p's data has not followed.
func (p *param) checkChannels() error {
	if p.in != nil && p.in.channels != 0 && p.in.channels != p.heldChannels() {
		return usagef("%s asks for %s, and it has %d", p.in.typed, plural(p.in.channels, "channel"), p.heldChannels())
	}
	if p.out == nil || p.out.channels == 0 {
		return nil
	}
	written := p.outputChannels()
	switch format := p.out.format(); {
	case format == rawFormat && p.Kind == cleat.BufferParam:
		written = p.heldChannels()
	case format == pictureFormat && array.IsJPEG(p.out.text), p.Lanes == 3:
		written = min(written, 3)
	}
	if written != p.out.channels {
		return usagef("%s asks for %s, and would get %d", p.out.typed, plural(p.out.channels, "channel"), written)
	}
	return nil
}

// lastAxisAdvice names the suffixes that say what the last axis of an input is.
func (p *param) lastAxisAdvice() string {
	suffix := cmp.Or(map[int]string{1: "gray", 3: "rgb", 4: "rgba"}[p.size[0]], p.size[1:].String())
	return fmt.Sprintf("after the input's file add :%s if its last axis is channels, or :%v if it is the width", suffix, p.size)
}

// takeScalars finds the elements of a pointer to scalars in an array. Only a suffix
// makes its last axis the channels.
func (p *param) takeScalars(a array.Array) error {
	last, size, channels := len(a.Shape)-1, p.suffixes().size, p.in.channels
	n := a.Shape[last]
	// The last of three axes is channels in a picture, and the width in a volume.
	doubtful := last >= 2 && n <= 4
	named := channels > 1 && n == channels || channels == 1 && doubtful && size == nil
	switch {
	case last > 0 && (named || slices.Equal(size, reversed(a.Shape[:last]))):
	case last == 0 && channels > 1 && n%channels == 0:
		a.Shape = []int{n / channels, channels}
	case channels > 1:
		return fmt.Errorf("its shape is %v, and the last axis should be its %d channels", a.Shape, channels)
	default:
		a.Shape, p.mayHaveChannels = append(slices.Clone(a.Shape), 1), doubtful && size == nil
	}
	p.take(a)
	return nil
}
