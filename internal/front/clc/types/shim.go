package types

import "github.com/cleat-go/cleat/internal/lang"

type (
	Space     = lang.Space
	ImageKind = lang.ImageShape
	Access    = lang.ImageAccess
)

const (
	NoSpace           = lang.NoSpace
	Private           = lang.Private
	Global            = lang.Global
	Constant          = lang.Constant
	Local             = lang.Local
	Generic           = lang.Generic
	ReadOnly          = lang.ReadOnly
	WriteOnly         = lang.WriteOnly
	ReadWrite         = lang.ReadWrite
	Image1D           = lang.Image1D
	Image1DArray      = lang.Image1DArray
	Image1DBuffer     = lang.Image1DBuffer
	Image2D           = lang.Image2D
	Image2DArray      = lang.Image2DArray
	Image3D           = lang.Image3D
	Image2DDepth      = lang.Image2DDepth
	Image2DArrayDepth = lang.Image2DArrayDepth
)
