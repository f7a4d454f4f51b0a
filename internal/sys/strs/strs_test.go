package strs

import (
	"strings"
	"testing"
)

func TestValid(t *testing.T) {
	for _, s := range []string{"", "plain", "é\xc3", "\xa9\xffé", "a\ufffd\xef\xbfb", "\xed\xa0\x80"} {
		if got, want := Valid(s), strings.ToValidUTF8(s, ""); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}
