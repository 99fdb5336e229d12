// Package manual has only tests, which keep the docs true: they check the links, and that the references are what
// the code gives. To rewrite the references:
//
//	go test ./internal/manual -update
package manual
