package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cleat-go/cleat"
)

// commandTerms turns the library's advice about a launch into the command's.
var commandTerms = strings.NewReplacer(
	"RoundUp pads", "--round-up pads",
	"floating-point channels, or 8- or 16-bit ones without ImageSpec.Integer", "no suffix for the type, or :f32 or :f16",
	"unsigned integer channels, with ImageSpec.Integer", "the suffix :u8, :u16 or :u32",
	"signed integer channels, with ImageSpec.Integer", "the suffix :i8, :i16 or :i32",
	"integer channels, with ImageSpec.Integer", "a suffix such as :u8 or :i32",
)

// compileOrExplain builds a file. If a driver refuses it, the error also has
// what the built-in compiler says, which often names the cure.
func (b *buildFlags) compileOrExplain(ctx context.Context, dev *cleat.Device, file *sourceFile, options ...cleat.BuildOption) (*cleat.Program, error) {
	prog, err := b.compile(ctx, dev, file, options...)
	if err == nil {
		return prog, nil
	}
	// The first line sums up the log, and the built-in compiler's reads well without.
	switch _, log, _ := strings.Cut(err.Error(), "\n"); {
	case log == "":
		return nil, err
	case dev.Info().Kind == cleat.Builtin:
		return nil, errors.New(log)
	}
	builtin, openErr := cleat.Open(cleat.Select("builtin"))
	if openErr != nil {
		return nil, err
	}
	defer builtin.Close()
	if _, own := b.compileOrExplain(ctx, builtin, file, options...); own != nil {
		err = fmt.Errorf("%w\nThe built-in compiler refuses it too:\n%w", err, own)
	}
	return nil, err
}
