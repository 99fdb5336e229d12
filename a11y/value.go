package a11y

import (
	"context"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Locator finds an element again in a later load of its page; see page/locator.js.
type Locator struct {
	Selector string `json:"selector"`
	// Label is a digest of words that stand with the element, Up levels above it or, with 0, just before it.
	Label string `json:"label,omitempty"`
	Up    int    `json:"up,omitempty"`
}

// Value is what a locator finds. It has a text only if there is one match.
type Value struct {
	Locator Locator `json:"locator"`
	Matches int     `json:"matches"`
	Text    string  `json:"text"`
	// IsBusy says that the page marks it as still loading.
	IsBusy bool `json:"isBusy"`
	// Data holds the page's JSON-LD scripts that speak of offers.
	Data []string `json:"data"`
}

// PickedValue waits for the person to click a value.
func (p *Page) PickedValue(ctx context.Context) (Value, error) {
	picked, err := p.Picked(ctx)
	if err != nil {
		return Value{}, err
	}
	if picked.Document.Parent() != nil {
		return Value{}, fault.New(fault.BadInput, "that value is in a frame, which is another page. Open the frame's own address, and watch it there.")
	}
	return look[Value](ctx, p, picked.Document, "pickedValue", picked.ID)
}

// ValueAt reads the value that a locator finds in the tab's own document.
func (p *Page) ValueAt(ctx context.Context, locator Locator, withData bool) (Value, error) {
	return onMain(ctx, p, func(main *cdp.Document) (Value, error) {
		return lookAfresh[Value](ctx, p, main, "locatedValue", locator, withData)
	})
}

// AwaitChange returns once the tab's document has changed, or after a while.
func (p *Page) AwaitChange(ctx context.Context, limit time.Duration) error {
	_, err := onMain(ctx, p, func(main *cdp.Document) (struct{}, error) {
		return struct{}{}, main.Call(ctx, nil, "nextMutation", limit.Milliseconds())
	})
	return err
}
