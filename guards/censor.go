package guards

import (
	"context"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
)

// mostRemembered bounds the field values and the sensitive documents that a caller keeps.
const mostRemembered = 100

// censor is a caller as the tree of one of its tabs sees it.
type censor struct {
	*Caller
	entry *tabEntry
}

// Admit decides on a document that is about to be read, and notes that it was.
func (c censor) Admit(ctx context.Context, document *cdp.Document) error {
	access, err := c.judgeIn(c.entry, document.Source())
	if err != nil || document.IsErrorPage() {
		return err
	}
	if err := refuseIfTooDeep(document); err != nil {
		return err
	}
	if !access.OpensSensitive {
		kind, err := a11y.SensitiveFieldShown(ctx, document)
		if err != nil {
			return err
		}
		if c.noteSensitive(document, kind != ""); kind != "" {
			refusal := sensitivePage(access.Origin, "it has a "+kind+" field")
			if document == document.Tab().Current() {
				return c.guard.desk.pauseIn(c.Caller, c.entry.id, refusal)
			}
			return refusal
		}
	}
	c.noteRead(access)
	return nil
}

// Redact hides what the caller may not see.
func (c censor) Redact(text string) string {
	return c.Redactor().Text(text)
}

// Hidden lists the values that Redact hides wherever they stand.
func (c censor) Hidden() []string {
	return c.Redactor().Values()
}

// Conceal keeps values out of all later results, as a page may repeat them in a URL, the console or its next page.
func (c censor) Conceal(values []string) {
	c.changeFieldValues(func(known []string) []string {
		for _, value := range values {
			if !slices.Contains(known, value) {
				known = append(known, value)
			}
		}
		return known[max(0, len(known)-mostRemembered):]
	})
}

// noteTyped keeps track of what the caller itself types. Were a guess hidden only when it is right,
// typing many into a plain field would show which one is.
func (c *Caller) noteTyped(text string, isSensitiveField bool) {
	if isSensitiveField {
		censor{Caller: c}.Conceal([]string{text})
		return
	}
	c.changeFieldValues(func(known []string) []string {
		return slices.DeleteFunc(known, func(value string) bool { return strings.Contains(text, value) })
	})
}

func (c *Caller) changeFieldValues(change func([]string) []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if values := change(slices.Clone(c.fieldValues)); !slices.Equal(values, c.fieldValues) {
		c.fieldValues, c.redactor = values, c.guard.redactor.WithFieldValues(values)
	}
}

// Redactor must see every text before the caller does.
func (c *Caller) Redactor() *diagnostics.Redactor {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.redactor
}

func (c *Caller) noteSensitive(document *cdp.Document, isSensitive bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sensitive = slices.DeleteFunc(c.sensitive, func(other *cdp.Document) bool { return other == document })
	if !slices.Contains(c.examined, document) {
		c.examined = append(slices.Delete(c.examined, 0, max(0, len(c.examined)-mostRemembered)), document)
	}
	if isSensitive {
		c.sensitive = append(c.sensitive[max(0, len(c.sensitive)-mostRemembered):], document)
	}
}

func (c *Caller) isSensitive(document *cdp.Document) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.sensitive, document)
}

func (c *Caller) isCleared(document *cdp.Document) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.examined, document) && !slices.Contains(c.sensitive, document)
}

// mayHear judges words by what is known of their source, without asking the page.
func (c *Caller) mayHear(entry *tabEntry, remark cdp.Remark) bool {
	if remark.Source.URL == cdp.BlankURL {
		return true
	}
	access, err := c.judge(entry.id, remark.Source)
	if err != nil || c.isSensitive(remark.Document) {
		return false
	}
	c.noteRead(access)
	return true
}
