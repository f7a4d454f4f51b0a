package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, data []byte, want string) {
	t.Helper()
	if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func sample() *Bundle {
	var b Bundle
	b.InsertSymbol("source", "source.cl", []byte("kernel void one(global int *x) { *x = 1; }\n"))
	b.InsertSection("notes", map[string][]byte{"empty": {}, "bytes.bin": {0, 1, 0xff}})
	return &b
}

func TestGolden(t *testing.T) {
	const path = "testdata/version1.cleat"
	if *update {
		check(t, sample().WriteFile(path))
	}
	if !bytes.Equal(must(sample().Bytes()), must(os.ReadFile(path))) {
		t.Error("the bytes differ from the golden file")
	}
	if got := must(ReadFile(path)); !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %v", got)
	}
	archive := must(zip.OpenReader(path))
	defer archive.Close()
	if got := must(fs.ReadFile(archive, "notes/bytes.bin")); string(got) != "\x00\x01\xff" {
		t.Errorf("as a ZIP archive it holds %q", got)
	}
}

// TestEdits makes the same random edits to a bundle and to a plain map.
func TestEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b, model := new(Bundle), map[[2]string]string{}
	dropSection := func(section string) (had bool) {
		for key := range model {
			if key[0] == section {
				delete(model, key)
				had = true
			}
		}
		return had
	}
	for step := range 2000 {
		section, name, data := fmt.Sprint("s", random.IntN(4)), fmt.Sprint("n", random.IntN(3)), fmt.Append(nil, step)
		key := [2]string{section, name}
		switch _, had := model[key]; random.IntN(6) {
		case 0:
			if b.RemoveSection(section) != dropSection(section) {
				t.Fatal("RemoveSection's result is wrong")
			}
		case 1, 2:
			if delete(model, key); b.RemoveSymbol(section, name) != had {
				t.Fatal("RemoveSymbol's result is wrong")
			}
		case 3:
			check(t, b.InsertSection(section, map[string][]byte{name: data}))
			dropSection(section)
			model[key] = string(data)
		default:
			check(t, b.InsertSymbol(section, name, data))
			model[key] = string(data)
		}
		clear(data)
		got, again := map[[2]string]string{}, must(Parse(must(b.Bytes())))
		for _, section := range again.Sections() {
			symbols, _ := b.Section(section)
			for _, name := range again.Symbols(section) {
				data, _ := again.Symbol(section, name)
				if got[[2]string{section, name}] = string(data); !bytes.Equal(data, symbols[name]) {
					t.Fatalf("step %d: Section and Symbol differ", step)
				}
				clear(symbols[name])
			}
		}
		if !reflect.DeepEqual(got, model) || !slices.Equal(b.Sections(), again.Sections()) {
			t.Fatalf("step %d: got %v, want %v", step, got, model)
		}
	}
}

func TestEveryDamageIsRefused(t *testing.T) {
	good := must(sample().Bytes())
	for i := range good {
		bad := bytes.Clone(good)
		bad[i] ^= 1 << (i % 8)
		refused(t, bad, "damaged")
		if i >= 4 {
			refused(t, good[:i], "truncated")
		}
	}
	refused(t, append(good, '\n'), "damaged")
	refused(t, nil, "not a cleat bundle")
	refused(t, []byte("kernel void k() {}"), "not a cleat bundle")
}

// forge makes an archive with a right checksum, whatever its members.
func forge(versionText string, headers ...zip.FileHeader) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	addMember(w, versionFile, []byte(versionText))
	for _, h := range headers {
		must(w.CreateRaw(&h))
	}
	w.SetComment(strings.Repeat(" ", sumSize))
	w.Close()
	body := out.Bytes()[:out.Len()-sumSize]
	return append(body, checksum(body)...)
}

func TestMalformed(t *testing.T) {
	for _, name := range []string{"../x", "a/../../x", "/etc/x", `a/..\x`, "a/..", "c:/x", "a", "a/b/c", "a/", "a/b\n", "cleat-bundle/x"} {
		refused(t, forge("1\n", zip.FileHeader{Name: name}), "name")
		section, symbol, _ := strings.Cut(name, "/")
		if new(Bundle).InsertSymbol(section, symbol, nil) == nil {
			t.Errorf("%q was inserted", name)
		}
	}
	refused(t, forge("1\n", zip.FileHeader{Name: "a/b"}, zip.FileHeader{Name: "a/b"}), "twice")
	refused(t, forge("1\n", zip.FileHeader{Name: "a/b", Method: zip.Deflate}), "compressed")
	refused(t, forge("1\n", zip.FileHeader{Name: "a/b", UncompressedSize64: 1 << 50}), "larger than the file")
	refused(t, forge("one"), "its version is")
	refused(t, forge("2\n", zip.FileHeader{Name: "a", Method: 99}), "version 2")
	if _, err := Parse(forge("2\n")); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.cleat")
	check(t, errors.Join(sample().WriteFile(path), os.Truncate(path, maxSize+1)))
	if _, err := ReadFile(path); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
	var many, large Bundle
	headers, block := make([]zip.FileHeader, maxSymbols+1), make([]byte, maxSize/16)
	for i := range headers {
		headers[i].Name = fmt.Sprint("a/", i)
		many.put("a", fmt.Sprint(i), nil)
		large.put("a", fmt.Sprint(i%20), block)
	}
	refused(t, forge("1\n", headers...), "50000 symbols")
	for b, want := range map[*Bundle]error{&many: errTooMany, &large: errTooLarge} {
		if _, err := b.Bytes(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestExtract(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dossier créé", "ici")
	check(t, errors.Join(sample().Extract(dir), sample().Extract(dir)))
	if got := must(os.ReadFile(filepath.Join(dir, "notes", "bytes.bin"))); string(got) != "\x00\x01\xff" {
		t.Errorf("got %q", got)
	}
}

func TestExtractFollowsNoLink(t *testing.T) {
	outside := t.TempDir()
	kept := filepath.Join(outside, "empty")
	check(t, os.WriteFile(kept, []byte("kept"), 0o666))
	for name, link := range map[string]func(dir string) error{
		"folder": func(dir string) error { return os.Symlink(outside, filepath.Join(dir, "source")) },
		"file":   func(dir string) error { return os.Symlink(kept, filepath.Join(dir, "notes", "empty")) },
		"hard":   func(dir string) error { return os.Link(kept, filepath.Join(dir, "notes", "empty")) },
	} {
		dir := t.TempDir()
		if err := errors.Join(os.Mkdir(filepath.Join(dir, "notes"), 0o777), link(dir)); err != nil {
			t.Skip(err)
		}
		if err := sample().Extract(dir); (err != nil) != (name == "folder") {
			t.Errorf("%s link: %v", name, err)
		}
		if len(must(os.ReadDir(outside))) != 1 || string(must(os.ReadFile(kept))) != "kept" {
			t.Fatalf("a %s link was followed", name)
		}
	}
}

// FuzzParse mends the checksum, or nothing would get past it.
func FuzzParse(f *testing.F) {
	good := must(sample().Bytes())
	f.Add(good[:len(good)-sumSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		if b, err := Parse(append(slices.Clip(body), checksum(body)...)); err == nil {
			if again := must(Parse(must(b.Bytes()))); !reflect.DeepEqual(b, again) {
				t.Errorf("%v became %v", b, again)
			}
		}
	})
}
