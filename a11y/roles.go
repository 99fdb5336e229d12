package a11y

import (
	"maps"
	"slices"
	"strings"
)

const editable = "[contenteditable], body"

// roleTags maps each role that a target may name to a selector for the elements that can have it
// without a role attribute. That spares asking Chrome about every element of a page.
var roleTags = func() map[string]string {
	tags := map[string]string{
		"button": "button, input, summary, label", "link": "a, area", "checkbox": "input, label", "radio": "input, label",
		"switch": "input", "textbox": "input, textarea, " + editable, "searchbox": "input", "combobox": "input, select",
		"listbox": "select", "option": "option", "slider": "input", "spinbutton": "input",
		"heading": "h1, h2, h3, h4, h5, h6", "image": "img, svg", "list": "ul, ol, menu", "listitem": "li",
		"table": "table", "row": "tr", "cell": "td, th", "gridcell": "td", "columnheader": "th", "rowheader": "th",
		"navigation": "nav", "main": "main", "banner": "header", "contentinfo": "footer", "complementary": "aside",
		"search": "search", "form": "form", "region": "section", "article": "article", "figure": "figure",
		"group": "fieldset, details, optgroup, address, hgroup, [popover]", "dialog": "dialog", "status": "output",
		"progressbar": "progress", "meter": "meter", "separator": "hr", "blockquote": "blockquote",
		"iframe": "iframe, frame, object, embed", "canvas": "canvas", "video": "video", "audio": "audio",
		// These three are ours, for elements to which Chrome gives no role.
		"clickable": "body *, :host *", "scrollable": "body *, :host *", "text": "",
	}
	const byAttributeOnly = "alert alertdialog application feed grid log menu menubar menuitem menuitemcheckbox menuitemradio " +
		"note radiogroup tab tablist tabpanel timer toolbar tooltip tree treegrid treeitem"
	for role := range strings.FieldsSeq(byAttributeOnly) {
		tags[role] = ""
	}
	return tags
}()

// roleAliases are other names that models use for roles.
var roleAliases = map[string]string{"img": "image", "generic": "clickable", "frame": "iframe"}

func isRole(word string) bool {
	_, known := roleTags[word]
	return known
}

func roleNames() []string {
	return slices.Sorted(maps.Keys(roleTags))
}
