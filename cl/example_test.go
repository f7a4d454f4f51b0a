package cl_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/cleat-go/cleat/cl"
)

func ExampleLoad() {
	if err := cl.Load(); err != nil {
		for _, a := range cl.Attempts() {
			log.Printf("%s (%s): %v", a.Library, a.Source, a.Err)
		}
		return
	}
	platforms := make([]cl.PlatformID, 1)
	if err := cl.GetPlatformIDs(platforms, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(cl.InfoString(cl.GetPlatformInfo, platforms[0], cl.PLATFORM_NAME))
}

func ExampleError() {
	err := fmt.Errorf("allocating: %w", cl.Error(-5))
	fmt.Println(err)
	fmt.Println(errors.Is(err, cl.OUT_OF_RESOURCES))
	// Output:
	// allocating: CL_OUT_OF_RESOURCES (-5)
	// true
}
