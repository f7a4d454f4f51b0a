// Decoder continues a text with a language model, always taking the likeliest token. It
// reads a GGUF file of the llama architecture, with SentencePiece's vocabulary and matrices
// in Q8_0 or Q4_0. Its own kernels are in Go, and the rest is from package algo. The pass
// for one token is recorded once and replayed.
//
//	go run -C examples/decoder . -tokens 100 /path/to/model.gguf "Once upon a time"
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cleat-go/cleat"
)

func main() {
	log.SetFlags(0)
	tokens := flag.Int("tokens", 64, "the most tokens to add")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: decoder [-tokens N] FILE TEXT")
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), flag.Arg(1), *tokens); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, path, text string, more int) error {
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	m, err := load(dev, path)
	if err != nil {
		return err
	}
	tokens, err := m.vocabulary.encode(text)
	if err != nil {
		return err
	}
	if len(tokens) == 0 || more < 1 || more > m.context-len(tokens) {
		return fmt.Errorf("cannot add %d tokens to %d, in a context of %d", more, len(tokens), m.context)
	}
	total := len(tokens) + more
	d, err := newDecoder(ctx, dev, m, total)
	if err != nil {
		return err
	}
	fmt.Fprint(out, text)
	for position := 0; len(tokens) < total; position++ {
		next, err := d.next(ctx, tokens[position], position)
		if err != nil {
			return err
		}
		if position+1 < len(tokens) {
			continue // the text says what follows
		}
		if next == m.vocabulary.end {
			break
		}
		tokens = append(tokens, next)
		fmt.Fprint(out, m.vocabulary.decode(next))
	}
	_, err = fmt.Fprintln(out)
	return err
}
