// Package piglit runs the OpenCL program tests of the piglit suite on any device.
//
// A test is a .program_test file, or a .cl file that starts with the same text
// in a comment: a [config] section, and a [test] section for each launch with
// its arguments and expected results.
//
// It is stricter than piglit's own runner, which takes a tolerance of n ULP to
// allow an absolute difference of n, and any result where a NaN is expected.
package piglit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// ErrSkipped marks a test that does not apply to the device.
var ErrSkipped = errors.New("skipped")

// List returns the tests in fsys, the folder where piglit is installed.
func List(fsys fs.FS) ([]string, error) {
	var names []string
	for _, root := range []string{"tests/cl/program", "generated_tests/cl"} {
		err := fs.WalkDir(fsys, root, func(name string, _ fs.DirEntry, err error) error {
			if ext := path.Ext(name); ext == ".cl" || ext == ".program_test" {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// Run runs one test with any further build options, and returns nil if it passes.
func Run(ctx context.Context, dev *cleat.Device, fsys fs.FS, name string, options ...cleat.BuildOption) error {
	return run(ctx, dev, fsys, name, func(f *file) (*cleat.Program, error) {
		return dev.Compile(ctx, f.source, append(buildOptions(f.config), options...)...)
	})
}

func run(ctx context.Context, dev *cleat.Device, fsys fs.FS, name string, compile func(*file) (*cleat.Program, error)) error {
	f, err := parseFile(fsys, name)
	if err != nil {
		return err
	}
	if err := applies(f.config, dev.Info()); err != nil {
		return fmt.Errorf("%w: %v", ErrSkipped, err)
	}
	program, err := compile(f)
	if err == nil {
		defer program.Close()
	}
	switch wantFailure := f.config.is("expect_build_fail"); {
	case wantFailure && err == nil:
		return errors.New("the build should have failed")
	case wantFailure:
		return nil
	case err != nil:
		return err
	}
	var failures []error
	for _, test := range f.tests {
		err := runLaunch(ctx, dev, program, test)
		if test.is("expect_test_fail") {
			if errors.Is(err, errMismatch) {
				continue
			}
			err = fmt.Errorf("want a wrong result, got %v", err)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", test.values["name"], err))
		}
	}
	return errors.Join(failures...)
}

var languageVersion = regexp.MustCompile(`(\d)\.(\d)`)

func applies(config section, info cleat.DeviceInfo) error {
	for _, extension := range strings.Fields(config.values["require_device_extensions"]) {
		if !info.Has(extension) {
			return fmt.Errorf("it needs %s", extension)
		}
	}
	if config.is("need_image_support") && !info.Images {
		return errors.New("it needs images")
	}
	for key, name := range map[string]string{"device_regex": info.Name, "platform_regex": info.Platform} {
		if ok, err := regexp.MatchString(config.values[key], name); !ok || err != nil {
			return fmt.Errorf("it has the %s %s", key, config.values[key])
		}
	}
	// Versions are written as two digits, so they compare as text.
	version := strings.ReplaceAll(languageVersion.FindString(info.LanguageVersion), ".", "")
	if least := config.values["clc_version_min"]; version < least {
		return fmt.Errorf("it has the clc_version_min %s", least)
	}
	if most := config.values["clc_version_max"]; most != "" && most < min(version, "12") {
		return fmt.Errorf("it has the clc_version_max %s", most)
	}
	return nil
}

func buildOptions(config section) []cleat.BuildOption {
	var options []cleat.BuildOption
	if config.values["clc_version_min"] >= "20" {
		options = append(options, cleat.Standard("2.0"))
	}
	words := strings.Fields(strings.NewReplacer("-D ", "-D", "-I ", "-I").Replace(config.values["build_options"]))
	for _, word := range words {
		option := cleat.DriverFlags(word)
		if define, ok := strings.CutPrefix(word, "-D"); ok {
			name, value, given := strings.Cut(define, "=")
			if !given {
				value = "1"
			}
			option = cleat.Define(name, value)
		} else if dir, ok := strings.CutPrefix(word, "-I"); ok {
			option = cleat.IncludeDir(dir)
		} else if version, ok := strings.CutPrefix(word, "-cl-std="); ok {
			option = cleat.Standard(strings.TrimPrefix(version, "CL"))
		} else if word == "-cl-fast-relaxed-math" {
			option = cleat.FastMath()
		}
		options = append(options, option)
	}
	return options
}

func (s section) grid() (cleat.Range, error) {
	dims, err := strconv.Atoi(s.values["dimensions"])
	if err != nil {
		return cleat.Range{}, err
	}
	var sizes [3][]int
	for i, key := range []string{"global_size", "local_size", "global_offset"} {
		words := strings.Fields(s.values[key])
		for _, word := range words[:min(max(dims, 0), len(words))] {
			n, err := strconv.Atoi(word)
			if err != nil {
				return cleat.Range{}, err
			}
			sizes[i] = append(sizes[i], n)
		}
	}
	return cleat.Grid(sizes[0]...).Local(sizes[1]...).Offset(sizes[2]...), nil
}
