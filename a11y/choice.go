package a11y

import (
	"context"

	"github.com/tabwarden/tabwarden/cdp"
)

// Choice is where a custom dropdown stands with regard to one wanted option.
type Choice struct {
	IsOpen bool `json:"isOpen"`
	// Option is the id of the wanted option, and Search that of the box which filters the options. Either may be 0.
	Option   int  `json:"option"`
	Search   int  `json:"search"`
	IsChosen bool `json:"isChosen"`
	// Others are some of the options on show.
	Others []string `json:"others"`
}

// Dropdown returns the widget that stands in for a hidden select, and any other element as it is.
func (p *Page) Dropdown(ctx context.Context, element cdp.Element) (cdp.Element, error) {
	err := element.Document.Call(ctx, &element.ID, "dropdownFor", element.ID)
	return element, err
}

// Choice looks for an option of a custom dropdown.
func (p *Page) Choice(ctx context.Context, dropdown cdp.Element, wanted string, wasClicked bool) (Choice, error) {
	return look[Choice](ctx, p, dropdown.Document, "choice", dropdown.ID, wanted, wasClicked)
}

// ConfirmChoice fails if a click on an option evidently chose nothing, and reports whether the list is still open.
func (p *Page) ConfirmChoice(ctx context.Context, dropdown, option cdp.Element) (isOpen bool, err error) {
	err = dropdown.Document.Call(ctx, &isOpen, "confirmChoice", dropdown.ID, option.ID)
	return isOpen, err
}
