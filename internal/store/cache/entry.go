package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/cleat-go/cleat/internal/sys/jsondoc"
	"github.com/cleat-go/cleat/internal/sys/once"
)

// A Key names an entry.
type Key [sha256.Size]byte

//go:noinline
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// NewKey returns the key of a list of parts, in this version of cleat.
func NewKey(parts ...string) Key { return hashParts(append([]string{magic, version()}, parts...)) }

func hashParts(parts []string) Key {
	h := sha256.New()
	for _, p := range parts {
		fmt.Fprintf(h, "%d:", len(p))
		_, _ = io.WriteString(h, p) // a hash cannot fail
	}
	return Key(h.Sum(nil))
}

var version = once.Value(func() string {
	info, _ := debug.ReadBuildInfo()
	return versionIn(info)
})

// versionIn returns the version of this module that a program was built with.
func versionIn(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != "github.com/cleat-go/cleat" {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		return m.Version
	}
	return ""
}

// A Label says what an entry is, for people.
type Label struct {
	Kind   string `json:"kind"` // "program" or "tuning"
	Name   string `json:"name"`
	Device string `json:"device"`
}

// An Entry is what a key stands for.
type Entry struct {
	Label
	Meta []byte // what its kind needs besides Data, as JSON
	Data []byte

	key string // as stored
}

// An entry's file is three lines and then its Data: the magic, the SHA-256 of
// all that follows that line, and the header.
const magic = "cleat cache 1\n"

func (e *Entry) encode(k Key) ([]byte, error) {
	head := jsondoc.Object()
	head.Add("key", jsondoc.Text(k.String()))
	head.Add("kind", jsondoc.Text(e.Kind))
	head.Add("name", jsondoc.Text(e.Name))
	head.Add("device", jsondoc.Text(e.Device))
	if len(e.Meta) > 0 {
		meta, err := jsondoc.Parse(e.Meta)
		if err != nil {
			return nil, err
		}
		head.Add("meta", meta)
	}
	body := append(append(head.Bytes(), '\n'), e.Data...)
	return append(fmt.Appendf(nil, "%s%x\n", magic, sha256.Sum256(body)), body...), nil
}

// decode returns nil for a file that is damaged or of another version.
func decode(file []byte) *Entry {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	sum, body, _ := bytes.Cut(rest, []byte("\n"))
	if !ok || string(sum) != Key(sha256.Sum256(body)).String() {
		return nil
	}
	head, data, _ := bytes.Cut(body, []byte("\n"))
	e := &Entry{Data: data}
	err := jsondoc.Read(head, func(n jsondoc.Node) error {
		e.Label = Label{n.Get("kind").Text(), n.Get("name").Text(), n.Get("device").Text()}
		e.key, e.Meta = n.Get("key").Text(), n.Get("meta").Bytes()
		return nil
	})
	if err != nil {
		return nil
	}
	return e
}
