package main

import (
	"fmt"
	"slices"
	"strings"
)

// A vocabulary is SentencePiece's, which GGUF calls llama.
type vocabulary struct {
	pieces     []string
	scores     []float32
	tokens     map[string]int // by piece
	begin, end int

	addBegin, addSpace bool // before a text
}

// space stands for a space in a piece.
const space = "▁"

func (l *loader) vocabulary() *vocabulary {
	kind := setting(l, "tokenizer.ggml.model", "")
	l.require(kind == "llama", "its tokenizer is %q, not llama", kind)
	v := &vocabulary{
		pieces:   list[string](l, "tokenizer.ggml.tokens"),
		scores:   list[float32](l, "tokenizer.ggml.scores"),
		tokens:   map[string]int{},
		begin:    int(setting[uint32](l, "tokenizer.ggml.bos_token_id", 1)),
		end:      int(setting[uint32](l, "tokenizer.ggml.eos_token_id", 2)),
		addBegin: setting(l, "tokenizer.ggml.add_bos_token", true),
		addSpace: setting(l, "tokenizer.ggml.add_space_prefix", true),
	}
	l.require(len(v.scores) == len(v.pieces) && v.begin < len(v.pieces), "its vocabulary is incomplete")
	for token, piece := range v.pieces {
		v.tokens[piece] = token
	}
	return v
}

// encode starts from single characters, and keeps joining the neighbours that make the best piece.
func (v *vocabulary) encode(text string) (tokens []int, err error) {
	if v.addBegin {
		tokens = append(tokens, v.begin)
	}
	if v.addSpace && text != "" {
		text = " " + text
	}
	parts := strings.Split(strings.ReplaceAll(text, " ", space), "")
	for {
		at, best := -1, 0
		for i := range len(parts) - 1 {
			if token, ok := v.tokens[parts[i]+parts[i+1]]; ok && (at < 0 || v.scores[token] > v.scores[best]) {
				at, best = i, token
			}
		}
		if at < 0 {
			break
		}
		parts = slices.Replace(parts, at, at+2, v.pieces[best])
	}
	for _, part := range parts {
		if token, ok := v.tokens[part]; ok {
			tokens = append(tokens, token)
			continue
		}
		for _, b := range []byte(part) { // a character with no piece is spelled in bytes
			token, ok := v.tokens[fmt.Sprintf("<0x%02X>", b)]
			if !ok {
				return nil, fmt.Errorf("the vocabulary cannot spell %q", part)
			}
			tokens = append(tokens, token)
		}
	}
	return tokens, nil
}

// decode returns a token's text, which may be part of a character.
func (v *vocabulary) decode(token int) string {
	var b byte
	if _, err := fmt.Sscanf(v.pieces[token], "<0x%X>", &b); err == nil {
		return string([]byte{b})
	}
	return strings.ReplaceAll(v.pieces[token], space, " ")
}
