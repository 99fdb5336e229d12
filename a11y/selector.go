package a11y

import "context"

// PickedSelector waits for the person to click an element, and returns a selector for it or, in a frame, for that frame.
func (p *Page) PickedSelector(ctx context.Context) (selector string, err error) {
	element, err := p.Picked(ctx)
	if err == nil {
		element, err = element.Outermost(ctx)
	}
	if err == nil {
		err = element.Document.Call(ctx, &selector, "selectorToHide", element.ID)
	}
	return selector, err
}
