package a11y

import (
	"maps"
	"sync"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Refs numbers the elements that one caller has been shown, across all its tabs. No number is used twice.
type Refs struct {
	mu       sync.Mutex
	last     int
	numbers  map[cdp.Element]int
	elements map[int]cdp.Element
}

// NewRefs returns an empty set of refs.
func NewRefs() *Refs {
	return &Refs{numbers: map[cdp.Element]int{}, elements: map[int]cdp.Element{}}
}

func (r *Refs) numberOf(element cdp.Element) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	number, known := r.numbers[element]
	if !known {
		r.last++
		number = r.last
		r.numbers[element], r.elements[number] = number, element
	}
	return number
}

func (r *Refs) elementOf(number int) (cdp.Element, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if number < 1 || number > r.last {
		return cdp.Element{}, fault.New(fault.NotFound, "no element has had the ref @e%d. Take refs from the tree or from browser_find_elements.", number)
	}
	element, known := r.elements[number]
	if !known || element.Document.IsGone() {
		return cdp.Element{}, fault.New(fault.Stale, "@e%d belongs to a page that has since been left or reloaded. Look again and use the new ref.", number)
	}
	return element, nil
}

func (r *Refs) forgetGone() {
	r.mu.Lock()
	defer r.mu.Unlock()
	isGone := map[*cdp.Document]bool{}
	maps.DeleteFunc(r.numbers, func(element cdp.Element, number int) bool {
		if _, asked := isGone[element.Document]; !asked {
			isGone[element.Document] = element.Document.IsGone()
		}
		if isGone[element.Document] {
			delete(r.elements, number)
		}
		return isGone[element.Document]
	})
}
