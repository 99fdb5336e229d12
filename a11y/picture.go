package a11y

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// mostTiles keeps one result within what clients pass on to a model.
const mostTiles = 5

// Shot says what to take a picture of. With nothing set it is the viewport.
type Shot struct {
	Element  *cdp.Element
	FullPage bool
	// FirstTile is the tile to start from, counted from 0.
	FirstTile int
	// Annotate draws the refs.
	Annotate bool
}

// Picture is the result of a Shot.
type Picture struct {
	JPEGs [][]byte
	// Tiles is how many there are in all.
	Tiles int
	// Scale is the number of image pixels to a CSS pixel.
	Scale float64
	// Legend holds the tree lines of the refs that were drawn.
	Legend string
}

// Photograph takes a picture in which sensitive fields and unreadable frames are blanked.
func (p *Page) Photograph(ctx context.Context, shot Shot) (Picture, error) {
	return onMain(ctx, p, func(main *cdp.Document) (picture Picture, err error) {
		size, err := main.Metrics(ctx)
		if err != nil {
			return picture, err
		}
		tiles, err := shot.tiles(ctx, size)
		if err != nil {
			return picture, err
		}
		if shot.FirstTile >= len(tiles) {
			return picture, fault.New(fault.BadInput, "the cursor is past the last tile. Start again without it.")
		}
		picture.Tiles, picture.Scale = len(tiles), tiles[0].Scale()
		tiles = tiles[shot.FirstTile:min(shot.FirstTile+mostTiles, len(tiles))]
		var marks []mark
		if shot.Annotate {
			if marks, err = p.marks(ctx, shot, size); err != nil {
				return picture, err
			}
		}
		var masked []*cdp.Document
		defer func() {
			for _, document := range masked {
				document.Tell("unmask")
			}
		}()
		if err := p.mask(ctx, main, &masked); err != nil {
			return picture, err
		}
		var drawn []Line
		for _, tile := range tiles {
			taken, err := main.Capture(ctx, tile, size)
			if err == nil && shot.Annotate {
				taken, err = p.annotate(taken, tile, marks, &drawn)
			}
			if err != nil {
				return picture, err
			}
			picture.JPEGs = append(picture.JPEGs, taken)
		}
		// A frame that navigated meanwhile may have shown what nobody judged.
		if slices.ContainsFunc(masked, (*cdp.Document).IsGone) {
			return Picture{}, cdp.ErrDocumentGone
		}
		picture.Legend = p.Render(drawn)
		return picture, nil
	})
}

func (s Shot) tiles(ctx context.Context, size cdp.Metrics) ([]cdp.Area, error) {
	switch {
	case s.Element != nil:
		corners, err := s.Element.Document.Corners(ctx, []int{s.Element.ID})
		if err != nil {
			return nil, err
		}
		area := areaBetween(corners[0], corners[1], size)
		if area.Width < 1 || area.Height < 1 {
			return nil, fault.New(fault.Covered, "the element is hidden or has no size.")
		}
		return area.Tiles(), nil
	case s.FullPage:
		// Far wider than the viewport is nearly always a stray element, and would shrink all the rest.
		return cdp.Area{Width: max(size.Width, min(size.ScrollWidth, 2*size.Width)), Height: max(size.Height, size.ScrollHeight)}.Tiles(), nil
	}
	return []cdp.Area{{X: size.X, Y: size.Y, Width: size.Width, Height: size.Height}}, nil
}

func areaBetween(topLeft, bottomRight cdp.Point, size cdp.Metrics) cdp.Area {
	left, top := math.Floor(max(0, topLeft.X+size.X)), math.Floor(max(0, topLeft.Y+size.Y))
	return cdp.Area{X: left, Y: top, Width: math.Ceil(bottomRight.X+size.X) - left, Height: math.Ceil(bottomRight.Y+size.Y) - top}
}

// mask masks a document and its frames. A frame in which that can't be done is blanked whole.
func (p *Page) mask(ctx context.Context, document *cdp.Document, masked *[]*cdp.Document) error {
	if err := p.findRoots(ctx, document); err != nil {
		return err
	}
	frames, err := document.Frames(ctx)
	if err != nil {
		return err
	}
	ids, readable := slices.Collect(maps.Keys(frames)), []int{}
	inner := make([][]*cdp.Document, len(ids))
	for i, failure := range p.inFrames(ctx, func() map[int]*cdp.Document { return frames }, ids, func(ctx context.Context, i int, child *cdp.Document) error {
		return p.mask(ctx, child, &inner[i])
	}) {
		if *masked = append(*masked, inner[i]...); failure == nil {
			readable = append(readable, ids[i])
		}
	}
	// A document is told only of those values that it shows already.
	shown := slices.Clone(p.censor.Hidden())
	if len(shown) > 0 {
		var text string
		if err := document.Call(ctx, &text, "allText"); err != nil {
			return err
		}
		shown = slices.DeleteFunc(shown, func(value string) bool { return !strings.Contains(text, value) })
	}
	*masked = append(*masked, document)
	return document.Call(ctx, nil, "mask", readable, shown)
}

// mark is a ref and where its element is on the page.
type mark struct {
	line Line
	area cdp.Area
}

func (p *Page) marks(ctx context.Context, shot Shot, size cdp.Metrics) (marks []mark, err error) {
	var view *View
	if shot.FullPage || shot.Element != nil {
		view, err = p.subtree(ctx, shot.Element, walkStyle{})
	} else {
		view, err = p.viewport(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	lines := slices.DeleteFunc(view.Lines, func(line Line) bool { return line.ID == 0 || line.Role == "iframe" })
	elements := make([]cdp.Element, len(lines))
	for i, line := range lines {
		elements[i] = line.element()
	}
	documents, ids := byDocument(elements)
	corners := map[*cdp.Document][]cdp.Point{}
	for _, document := range documents {
		if corners[document], err = document.Corners(ctx, ids[document]); err != nil {
			return nil, err
		}
	}
	for _, line := range lines {
		pair := corners[line.document]
		corners[line.document], line.Depth = pair[2:], 0
		marks = append(marks, mark{line, areaBetween(pair[0], pair[1], size)})
	}
	return marks, nil
}

// annotate draws the marks that lie in a tile, and adds their lines to drawn.
func (p *Page) annotate(taken []byte, tile cdp.Area, marks []mark, drawn *[]Line) ([]byte, error) {
	canvas, err := canvasOf(taken)
	if err != nil {
		return nil, err
	}
	ink, face, scale := image.NewUniform(color.RGBA{R: 200, B: 90, A: 255}), basicfont.Face7x13, tile.Scale()
	for _, each := range marks {
		x, y := (each.area.X-tile.X)*scale, (each.area.Y-tile.Y)*scale
		box := image.Rect(int(x), int(y), int(x+each.area.Width*scale), int(y+each.area.Height*scale)).Intersect(canvas.Bounds())
		if box.Empty() {
			continue
		}
		*drawn = append(*drawn, each.line)
		outline(canvas, box, 1, ink)
		// The tag straddles the top edge, where it hides the least of a label.
		text := "e" + strconv.Itoa(p.refs.numberOf(each.line.element()))
		width := face.Advance*len(text) + 3
		corner := image.Pt(min(box.Min.X, canvas.Bounds().Dx()-width), max(0, box.Min.Y-face.Height*2/3))
		draw.Draw(canvas, image.Rectangle{corner, corner.Add(image.Pt(width, face.Height-1))}, ink, image.Point{}, draw.Src)
		(&font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(corner.X+2, corner.Y+face.Ascent-1)}).DrawString(text)
	}
	return jpegOf(canvas)
}
