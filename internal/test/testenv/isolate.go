package testenv

import (
	"os"
	"testing"
)

// Importing this package keeps a test away from the user's cache and trace
// file. A process that the test starts keeps what the test set for it.
func init() {
	const marker = "CLEAT_TEST_ISOLATED"
	if !testing.Testing() || os.Getenv(marker) != "" {
		return
	}
	for name, value := range map[string]string{marker: "1", "CLEAT_CACHE": "off", "CLEAT_CACHE_MIB": "", "CLEAT_TRACE": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
}
