// global: 65536
// args: u8[8388608]=rand u32[256]=rand u32[65536]=0 i32=128

package main

import "github.com/cleat-go/cleat/kern"

// CRC gives a checksum of each record.
//
//cleat:kernel
func CRC(it kern.Item, data []byte, table, out []uint32, length int) {
	i := it.Global(0)
	sum := ^uint32(0)
	for _, b := range data[i*length : (i+1)*length] {
		sum = table[byte(sum)^b] ^ sum>>8
	}
	out[i] = ^sum
}
