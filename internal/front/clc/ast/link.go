package ast

// Linkage has the names of a translation unit that drivers' linkers are poor at.
type Linkage struct {
	Inline   []string // functions whose definitions are for that unit alone, though not static
	Imported []string // variables that it uses, and another unit defines
	Unsized  []string // those of them that it knows as arrays without a length
}
