// Package lang is the vocabulary that all layers share: sources and their
// options, OpenCL C's kinds of type and its numbers, kernels' parameters, and what
// goes wrong in a build or a launch. It imports nothing of cleat's.
package lang
