// Package outline measures JSON of any size or depth as it streams by, without decoding it.
package outline

// longestTop is ample for the outermost fields of a message.
const longestTop = 4096

// Outline is what has been seen of one JSON value.
type Outline struct {
	Size, Depth int
	// Top is the start of the value with its inner objects and arrays emptied, which leaves a message its id and method.
	Top []byte

	level               int
	isQuoted, isEscaped bool
}

// Add takes in the next bytes.
func (o *Outline) Add(data []byte) {
	o.Size += len(data)
	for _, c := range data {
		before := o.level
		switch {
		case o.isEscaped:
			o.isEscaped = false
		case c == '"':
			o.isQuoted = !o.isQuoted
		case o.isQuoted:
			o.isEscaped = c == '\\'
		case c == '{' || c == '[':
			o.level++
			o.Depth = max(o.Depth, o.level)
		case c == '}' || c == ']':
			o.level--
		}
		if min(before, o.level) <= 1 && len(o.Top) < longestTop {
			o.Top = append(o.Top, c)
		}
	}
}
