//go:build linux

package profiles

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

var suites = flag.Bool("suites", false, "run the conformance suite and package algo's tests on each profile")

// beyondPoCL are the tests of what a profile claims and PoCL, which does its work,
// gets wrong. PoCL's own traits would mend that, but a profile does not have them.
const beyondPoCL = "^Test(" +
	"NonUniformGroups|" + // it has none
	"SubGroupsInGo|SubGroupFunctionsOnEveryDevice|" + // it has neither these nor PTX
	"ProgramsKeepTheirOwnVariables|" + // it loses them
	"FloatAtomics|" + // it lacks C11's atomics at 2.0
	"NamesOfBuiltinFunctions" + // it renames them
	")$"

func TestSuites(t *testing.T) {
	if !*suites {
		t.Skip("needs -suites")
	}
	type suite struct{ name, dir, binary string }
	var built []suite
	for _, folder := range []string{"internal/test/conformance", "algo"} {
		s := suite{filepath.Base(folder), filepath.Join(testenv.Root(t), folder), filepath.Join(scratch(), filepath.Base(folder))}
		testenv.Go(t, s.dir, "test", "-c", "-o", s.binary)
		built = append(built, s)
	}
	// The profiles of one suite take turns, since each leaves PoCL's cache to the next.
	for _, s := range built {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, profile := range []string{"amd", "apple", "intel", "mali", "adreno", "mesa"} {
				t.Run(profile, func(t *testing.T) {
					cmd := exec.Command(s.binary, "-test.v", "-test.timeout=10m", fmt.Sprint("-test.short=", testing.Short()), "-test.skip="+beyondPoCL)
					cmd.Dir, cmd.Env = s.dir, environment(t, profile)
					out, err := cmd.CombinedOutput()
					if err != nil || !strings.Contains(string(out), "--- PASS") {
						t.Fatalf("%v\n%s", err, out)
					}
					t.Logf("%v of processor time", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
				})
			}
		})
	}
}
