package main

import (
	"strings"
	"testing"

	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

func TestCount(t *testing.T) {
	const first, second = "Trace 0: 0x7f01 [0/5500/1/2] \n", "Trace 1: 0x7f02 [0/5508/1/2] \n"
	log := "OP:\n ld_i32 tmp0\n\n ---- 5500 0\n mov_i64 x1,x2\n\n ---- 5504 0\n" + first + "OP:\n ---- 5508 0\n" + second + first + first
	if n, err := count(strings.NewReader(log)); n != 7 || err != nil {
		t.Errorf("got %d, %v; want 7", n, err)
	}
	if _, err := count(strings.NewReader("")); err == nil {
		t.Error("an empty log gave no error")
	}
}
