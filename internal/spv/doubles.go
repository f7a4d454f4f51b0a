package spv

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// In OpenCL C, 0.1 is a double on a device that has doubles and a float on any other,
// and SPIR-V has no way to say that. So cleat writes the module for the latter, which
// any device takes, and keeps the module for the former in its debug strings.
//
// Each such string starts with doublesPrefix. The rest, joined, is in base 64 a
// seal and then the deflated module.
const doublesPrefix = "cleat.with_doubles."

// seal ties a deflated module to the instructions of the one that carries it.
func seal(carrier []Instruction, deflated []byte) []byte {
	sum := sha256.Sum256(append((&Binary{Instructions: carrier}).Encode(), deflated...))
	return sum[:]
}

// CarryDoubles adds the module that a device with doubles runs in b's place.
func (b *Binary) CarryDoubles(module []byte) {
	var deflated bytes.Buffer
	w, _ := flate.NewWriter(&deflated, flate.DefaultCompression) // nothing here can fail
	_, _ = w.Write(module)
	_ = w.Close()

	const longest = 60_000 // a string may have 65,535 characters
	var added []Instruction
	for text := base64.StdEncoding.EncodeToString(append(seal(b.Instructions, deflated.Bytes()), deflated.Bytes()...)); text != ""; b.Bound++ {
		n := min(len(text), longest)
		added = append(added, Instruction{Op: OpString, Result: b.Bound, Args: AppendString(nil, doublesPrefix+text[:n])})
		text = text[n:]
	}
	// Strings belong in one section with OpSource.
	at := 1 + slices.IndexFunc(b.Instructions, func(in Instruction) bool { return in.Op == OpSource })
	b.Instructions = slices.Concat(b.Instructions[:at], added, b.Instructions[at:])
}

// WithDoubles returns the module for a device that has doubles: the one that data
// carries, or else data. A module that another tool has changed means what it now
// says, so what it carries is passed over.
func WithDoubles(data []byte) ([]byte, error) {
	b, err := Decode(data)
	if err != nil {
		return nil, err
	}
	var text []byte
	carrier := b.Instructions[:0]
	for _, in := range b.Instructions {
		if in.Op == OpString {
			s, _ := CutString(in.Args)
			if part, ok := strs.CutPrefix(s, doublesPrefix); ok {
				text = append(text, part...)
				continue
			}
		}
		carrier = append(carrier, in)
	}
	sealed, _ := base64.StdEncoding.DecodeString(string(text)) // damage breaks the seal
	if len(sealed) < sha256.Size || !bytes.HasPrefix(sealed, seal(carrier, sealed[sha256.Size:])) {
		return data, nil
	}
	// One byte over the limit is enough for Decode to refuse it.
	module, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(sealed[sha256.Size:])), MaxBytes+1))
	if err != nil {
		return nil, errs.Errorf("the module is damaged: its form for devices with doubles: %w", err)
	}
	return module, nil
}
