package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// evidence is what a trial is judged on. Only seen passed through the server under test.
type evidence struct {
	seen   string
	code   string
	stored map[string]string
	orders []url.Values
}

const (
	revealButton = `button "Show code"`

	todoInput  = `textbox "What needs to be done?"`
	todoFilter = `link "Active"`

	firstField = `textbox "First name"`
	// pictureMark stands for an image in a result.
	pictureMark = "(an image)"

	submitButton = `button "Place order"`
	// confirmation is part of the task's wording, so a script may wait for it. The code after it is not.
	confirmation = "Order received"
)

var (
	todos       = []string{"Buy milk", "Pay rent", "Walk the dog", "Call the bank", "Book flights"}
	todosToTick = []string{"Pay rent", "Call the bank"}
)

type field struct{ role, label, key, value string }

func (f field) element() string { return fmt.Sprintf("%s %q", f.role, f.label) }

var orderFields = []field{
	{"textbox", "First name", "first", "Ada"},
	{"textbox", "Last name", "last", "Lovelace"},
	{"textbox", "Email", "email", "ada@example.test"},
	{"textbox", "Phone", "phone", "01 555 0100"},
	{"textbox", "Street", "street", "12 Harbour Road"},
	{"textbox", "City", "city", "Dublin"},
	{"textbox", "Postcode", "postcode", "D02 X285"},
	{"combobox", "Country", "country", "Ireland"},
	{"textbox", "Notes", "notes", "Leave it with the porter"},
	{"checkbox", "Gift wrap", "gift", "true"},
}

func isConfirmed(seen string) bool { return strings.Contains(seen, confirmation) }

func isFiltered(seen string) bool { return !strings.Contains(seen, todosToTick[0]) }

func shows(texts ...string) func(evidence) error {
	return func(e evidence) error {
		for _, text := range texts {
			if !strings.Contains(e.seen, text) {
				return fmt.Errorf("%q isn't in the result: %s", text, abridge(e.seen, 300))
			}
		}
		return nil
	}
}

func clickedOnce(e evidence) error {
	if clicks := e.stored["clicks"]; clicks != "1" {
		return fmt.Errorf("the page counted %q clicks, not 1", clicks)
	}
	return nil
}

func filledIn(e evidence) error {
	if value := e.stored["first"]; value != "Ada" {
		return fmt.Errorf("the field got %q", value)
	}
	return nil
}

func clickedAndSeen(e evidence) error {
	if err := clickedOnce(e); err != nil {
		return err
	}
	return shows(e.code)(e)
}

func orderPlaced(e evidence) error {
	want := url.Values{}
	for _, f := range orderFields {
		want.Set(f.key, f.value)
	}
	if len(e.orders) != 1 || !maps.EqualFunc(e.orders[0], want, slices.Equal) {
		return fmt.Errorf("the site received %v", e.orders)
	}
	return shows(confirmation, e.code)(e)
}

// todosDone wants the store right, and a last result that lists the active todos and no others.
func todosDone(e evidence) error {
	type todo struct {
		Title     string
		Completed bool
	}
	var want []todo
	for _, title := range todos {
		ticked := slices.Contains(todosToTick, title)
		want = append(want, todo{title, ticked})
		if strings.Contains(e.seen, title) == ticked {
			return fmt.Errorf("the filtered list is wrong about %q: %s", title, abridge(e.seen, 300))
		}
	}
	var store struct{ Todos []todo }
	saved := e.stored["todos-vanillajs"]
	if json.Unmarshal([]byte(saved), &store) != nil || !slices.Equal(store.Todos, want) {
		return fmt.Errorf("the app stored %s", saved)
	}
	return nil
}
