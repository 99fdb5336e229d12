//go:build !linux

package memory

// ShedProgram does nothing here.
func ShedProgram() {}
