package a11y

import (
	"context"
	"errors"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
)

// Facts is what the page's structure says of an element, or of the control that it is part of.
type Facts struct {
	Role string `json:"role"`
	Tag  string `json:"tag"`
	// Type is an input's.
	Type string `json:"type"`
	// Select is the id of the select element that it is or lies in, and Dropdown that of one with a native popup.
	Select   int `json:"select"`
	Dropdown int `json:"dropdown"`
	// Chooses says that it may be a dropdown or list that the page draws itself.
	Chooses bool `json:"chooses"`
	// Sensitive is "password", "card", "one-time code", "secret" or "".
	Sensitive string `json:"sensitive"`
	// HoldsSecret says that a named secret was typed into it, and it isn't empty.
	HoldsSecret bool   `json:"holdsSecret"`
	Checked     bool   `json:"checked"`
	Editable    bool   `json:"editable"`
	Link        string `json:"link"`
	// IsScriptLink says that its link stands in for a button.
	IsScriptLink bool `json:"isScriptLink"`
	Downloads    bool `json:"downloads"`
	Submits      bool `json:"submits"`
	// Discloses says that it opens or closes a menu or a section.
	Discloses bool `json:"discloses"`
	Searches  bool `json:"searches"`
	IsMedia   bool `json:"isMedia"`
}

// Seal is an element as a card shows it. If any of it changes, the element is no longer what was approved.
type Seal struct {
	Description string
	// Destination is where its link leads, or its form is sent.
	Destination string
	mark        string
}

// Matches reports whether an element is as it was. A clock beside it may have gone on.
func (s Seal) Matches(other Seal) bool {
	return s.mark == other.mark && s.Destination == other.Destination
}

// Seal examines an element for a card.
func (p *Page) Seal(ctx context.Context, element cdp.Element) (Seal, error) {
	found, err := look[struct {
		Line        Line   `json:"line"`
		Destination string `json:"destination"`
		Mark        string `json:"mark"`
	}](ctx, p, element.Document, "seal", element.ID)
	return Seal{p.Render([]Line{found.Line}), found.Destination, found.Mark}, err
}

// Scrutinize admits the page as Main does, having first looked into its closed shadow roots.
func (p *Page) Scrutinize(ctx context.Context) error {
	_, err := onMain(ctx, p, func(main *cdp.Document) (struct{}, error) { return struct{}{}, p.findRoots(ctx, main) })
	return err
}

// Facts examines an element.
func (p *Page) Facts(ctx context.Context, element cdp.Element) (Facts, error) {
	return look[Facts](ctx, p, element.Document, "facts", element.ID)
}

// Field returns the field that typing into an element means: itself, its label's, or the one inside it.
func (p *Page) Field(ctx context.Context, element cdp.Element) (cdp.Field, Facts, error) {
	found, err := look[struct {
		ID    int    `json:"id"`
		Kind  string `json:"kind"`
		Facts Facts  `json:"facts"`
	}](ctx, p, element.Document, "fieldFacts", element.ID)
	element.ID = found.ID
	return cdp.Field{Element: element, Kind: found.Kind}, found.Facts, err
}

// SensitiveFieldShown returns the kind of password, card or one-time-code field that a document shows, if any.
func SensitiveFieldShown(ctx context.Context, document *cdp.Document) (kind string, err error) {
	err = document.Call(ctx, &kind, "sensitiveFieldShown")
	return kind, err
}

// foothold is an element on the way down through frames.
type foothold struct {
	ID      int     `json:"id"`
	IsFrame bool    `json:"isFrame"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
}

// descend follows a script's answers through frames, each of which must be admitted.
func (p *Page) descend(ctx context.Context, next func(document *cdp.Document, from foothold) (foothold, error)) (cdp.Element, error) {
	return onMain(ctx, p, func(document *cdp.Document) (_ cdp.Element, err error) {
		var at foothold
		for {
			if at, err = next(document, at); err != nil || !at.IsFrame {
				return cdp.Element{Document: document, ID: at.ID}, err
			}
			err = p.inFrame(ctx, framesOf(ctx, document)(), at.ID, func(_ context.Context, child *cdp.Document) error {
				document = child
				return nil
			})
			if err != nil {
				return cdp.Element{}, err
			}
		}
	})
}

// Focused returns the element that keys would go to.
func (p *Page) Focused(ctx context.Context) (cdp.Element, error) {
	return p.descend(ctx, func(document *cdp.Document, _ foothold) (foothold, error) {
		return look[foothold](ctx, p, document, "focusHolder")
	})
}

// At returns the element at a point of the viewport.
func (p *Page) At(ctx context.Context, point cdp.Point) (cdp.Element, error) {
	return p.descend(ctx, func(document *cdp.Document, from foothold) (foothold, error) {
		if !from.IsFrame {
			from.X, from.Y = point.X, point.Y
		}
		return look[foothold](ctx, p, document, "elementAtPoint", from.X, from.Y, from.IsFrame)
	})
}

// Observation is what an expectation tests of an element.
type Observation struct {
	Value       string   `json:"value"`
	States      []string `json:"states"`
	IsSensitive bool     `json:"isSensitive"`
}

// Observe returns an element's whole value, and its states as single words.
func (p *Page) Observe(ctx context.Context, element cdp.Element) (Observation, error) {
	return look[Observation](ctx, p, element.Document, "observe", element.ID)
}

// ChangedSinceFilled returns a line for each of some fields that no longer holds what it was given.
func (p *Page) ChangedSinceFilled(ctx context.Context, fields []cdp.Element) (string, error) {
	var changed []cdp.Element
	documents, ids := byDocument(fields)
	for _, document := range documents {
		var found []int
		if err := document.Call(ctx, &found, "changedSinceFilled", slices.Sorted(slices.Values(ids[document]))); err != nil && !errors.Is(err, cdp.ErrDocumentGone) {
			return "", err
		}
		for _, id := range found {
			changed = append(changed, cdp.Element{Document: document, ID: id})
		}
	}
	lines, err := p.describe(ctx, changed)
	return p.Render(lines), err
}
