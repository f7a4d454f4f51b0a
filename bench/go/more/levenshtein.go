// global: 16384
// args: u8[786432]=rand u8[48]=rand i32[16384]=0 i32=48

package main

import "github.com/cleat-go/cleat/kern"

// Levenshtein gives the distance of each word from the query.
//
//cleat:kernel
func Levenshtein(it kern.Item, words, query []byte, out []int32, n int) {
	word := words[it.Global(0)*n:][:n]
	var row [65]int32
	for j := range n + 1 {
		row[j] = int32(j)
	}
	for i, a := range word {
		corner := row[0]
		row[0] = int32(i + 1)
		for j, b := range query[:n] {
			changed := corner
			if a&3 != b&3 {
				changed++
			}
			corner = row[j+1]
			row[j+1] = min(changed, min(row[j+1], row[j])+1)
		}
	}
	out[it.Global(0)] = row[n]
}
