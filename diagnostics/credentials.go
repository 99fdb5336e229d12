package diagnostics

import (
	"maps"
	"slices"
	"strings"
)

const (
	// shortestCredential is the length below which a cookie's or a storage key's value is too common to hide elsewhere.
	shortestCredential = 8
	longestCredential  = 8192
	// mostCredentials is how many of the latest are always remembered.
	mostCredentials = 500
)

// noteCredential remembers a value of a credential header, a cookie or a storage key, to be hidden wherever else it shows.
func (r *Recorder) noteCredential(value string) {
	if value == Hidden || len(value) < shortestCredential || len(value) > longestCredential {
		return
	}
	r.lastCredential++
	r.credentials[strings.Clone(value)] = r.lastCredential
	if len(r.credentials) > 2*mostCredentials {
		oldestKept := slices.Sorted(maps.Values(r.credentials))[mostCredentials]
		maps.DeleteFunc(r.credentials, func(_ string, seen int) bool { return seen < oldestKept })
	}
}

// NoteCredentials remembers values that were found in a page's cookies or storage.
func (r *Recorder) NoteCredentials(values []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		r.noteCredential(value)
	}
}

// Credentials returns the values that are remembered.
func (r *Recorder) Credentials() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.credentials))
}

// Also returns a function that hides more values, wherever they stand, and then does what Text does.
func (r *Redactor) Also(values []string) func(string) string {
	hide := hiding(values)
	return func(text string) string { return r.Text(hide(text)) }
}

// MayHoldValues reports whether the current page's records could repeat what is in its cookies or storage.
func (r *Recorder) MayHoldValues() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mayHoldValues
}
