// Package sample holds the golden files of "cleat gen", as code that its tests
// compile and run.
package sample

//go:generate go tool cleat gen -I include -D SCALE=2.5f --std 1.2 shapes.cl
//go:generate go tool cleat gen --name clashes --prefix= clashes.cl
//go:generate go tool cleat gen orbit.go
