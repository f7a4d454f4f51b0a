package jsondoc

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestStringsAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := []string{"a", "é", `"`, `\`, "/", "<", "\n", "\x00", "\x1b", "\x7f", "\u2028", "\U0001F600", "\U000E0001", "\xff", `\u0041`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		s := ""
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		want := string([]rune(s))
		ours := Object()
		ours.Add(s, Text(s))
		var got map[string]string
		if err := json.Unmarshal(ours.Bytes(), &got); err != nil || len(got) != 1 || got[want] != want {
			t.Fatalf("%q is written as %s: %v", s, ours.Bytes(), err)
		}
		theirs, _ := json.Marshal(map[string]string{s: s})
		for _, text := range []string{string(theirs), string(ours.Bytes())} {
			var key, value string
			err := Read([]byte(text), func(n Node) error {
				n.Each(func(k string, member Node) { key, value = k, member.Text() })
				return nil
			})
			if err != nil || key != want || value != want {
				t.Fatalf("%s is read as %q and %q: %v", text, key, value, err)
			}
		}
	}
}

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"s":"\ud83d\ude00","n":-3,"b":true,"l":["x"],"o":{"n":1},"other":1.5}`: "\U0001F600 -3 true [x] 1",
		`{"s":null,"n":null,"b":null,"l":null,"o":null}`:                         " 0 false [] 0",

		`{"s":1}`: `"s" is not`, `{"n":"1"}`: `"n" is not`, `{"n":1.5}`: `"n" is not`, `{"n":99999999999999999999}`: `"n" is not`,
		`{"b":0}`: `"b" is not`, `{"l":{}}`: `"l" is not`, `{"l":[1]}`: `"l" is not`, `{"o":[]}`: `"o" is not`, `[]`: "object",
		``: "not JSON", `{"s":"\x"}`: "not JSON", `{} 1`: "not JSON", `{"s":`: "not JSON", `]`: "not JSON", strings.Repeat("[", 1<<20): "not JSON",
	} {
		var got string
		err := Read([]byte(text), func(n Node) error {
			got = fmt.Sprintf("%s %d %t %s %d", n.Get("s").Text(), n.Get("n").Int(), n.Get("b").Bool(), n.Get("l").Texts(), n.Get("o").Get("n").Int())
			return nil
		})
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || len(got) > 300 {
			t.Errorf("%.80s: got %.400q, want %q", text, got, want)
		}
	}
}

func TestOddDocumentsReadAsInTheStandardLibrary(t *testing.T) {
	type fields struct {
		S string
		N int
	}
	for _, text := range []string{
		`null`, " {\r\n\t\"S\" : \"x\" , \"\\u006e\" : -0 } \n", `{"s":"a","s":"b","n":1,"n":null}`, `{"s":"\ud800 \/ \u0000"}`, "{\"s\":\"\xff\"}",
		`{"other":1e999,"n":2}`, `{"other":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `,"n":3}`,
	} {
		var got, want fields
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		err := Read([]byte(text), func(n Node) error {
			got = fields{n.Get("s").Text(), n.Get("n").Int()}
			return nil
		})
		if err != nil || got != want {
			t.Errorf("%.80s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}
