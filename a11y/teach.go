package a11y

import (
	"context"

	"github.com/tabwarden/tabwarden/cdp"
)

// Teach has each readable document, and each that loads from now on, tell hear what the person does there.
func (p *Page) Teach(ctx context.Context, hear func(cdp.Remark)) (stop func(), err error) {
	stopHearing := p.tab.HearDeeds(hear, "startTeaching", roleTags, true)
	stop = func() {
		stopHearing()
		for _, document := range p.tab.Documents() {
			document.Tell("stopTeaching")
		}
	}
	return stop, p.eachDocument(ctx, func(ctx context.Context, document *cdp.Document) error {
		return document.Call(ctx, nil, "startTeaching", roleTags, false)
	})
}

// LastingTarget words an element by roles and names alone. It is empty if those can't single it out.
func (p *Page) LastingTarget(ctx context.Context, element cdp.Element) (string, error) {
	element.Document.Tell("learnRoleTags", roleTags)
	return look[string](ctx, p, element.Document, "lastingTarget", element.ID)
}

// Last returns the role and name of the target's own element, apart from its containers.
func (t Target) Last() (role, name string) {
	last := t.steps[len(t.steps)-1]
	if last.Name != nil {
		name = *last.Name
	}
	return last.Role, name
}
