package a11y

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"github.com/tabwarden/tabwarden/cdp"
)

// A portrait shows at least this much of the page, in CSS pixels, and this margin around its elements.
const (
	portraitWidth, portraitHeight = 440, 165
	portraitMargin                = 24
)

var portraitInk = color.RGBA{R: 217, G: 119, B: 6, A: 255}

// Portrait returns a masked picture of the first element and those of the others that are in view, each outlined.
func (p *Page) Portrait(ctx context.Context, elements []cdp.Element) ([]byte, error) {
	if len(elements) == 0 {
		return nil, errors.New("no element to show")
	}
	if err := elements[0].Reveal(ctx); err != nil {
		return nil, err
	}
	// The whole viewport is taken and then cut, since a clip makes the person's window flicker.
	taken, err := p.Photograph(ctx, Shot{})
	if err != nil {
		return nil, err
	}
	canvas, err := canvasOf(taken.JPEGs[0])
	if err != nil {
		return nil, err
	}
	pixels := func(length float64) int { return int(length * taken.Scale) }
	var shown image.Rectangle
	for _, element := range elements {
		corners, err := element.Document.Corners(ctx, []int{element.ID})
		if err != nil {
			continue
		}
		box := image.Rect(pixels(corners[0].X), pixels(corners[0].Y), pixels(corners[1].X), pixels(corners[1].Y)).Inset(-5).Intersect(canvas.Bounds())
		outline(canvas, box, 3, portraitInk)
		shown = shown.Union(box)
	}
	if shown.Empty() {
		return nil, errors.New("no element is in view")
	}
	shown, whole := shown.Inset(-pixels(portraitMargin)), canvas.Bounds().Max
	size := image.Pt(min(whole.X, max(shown.Dx(), pixels(portraitWidth))), min(whole.Y, max(shown.Dy(), pixels(portraitHeight))))
	corner := shown.Min.Add(shown.Max).Sub(size).Div(2)
	corner = image.Pt(max(0, min(corner.X, whole.X-size.X)), max(0, min(corner.Y, whole.Y-size.Y)))
	return jpegOf(canvas.SubImage(image.Rectangle{corner, corner.Add(size)}))
}

func canvasOf(taken []byte) (*image.RGBA, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(taken))
	if err != nil {
		return nil, errors.Join(errors.New("reading the screenshot"), err)
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	return canvas, nil
}

func jpegOf(picture image.Image) ([]byte, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 85})
	return encoded.Bytes(), err
}

func outline(canvas *image.RGBA, box image.Rectangle, width int, ink color.Color) {
	inner := box.Inset(width)
	for _, side := range []image.Rectangle{
		{box.Min, image.Pt(box.Max.X, inner.Min.Y)}, {image.Pt(box.Min.X, inner.Max.Y), box.Max},
		{box.Min, image.Pt(inner.Min.X, box.Max.Y)}, {image.Pt(inner.Max.X, box.Min.Y), box.Max},
	} {
		draw.Draw(canvas, side, image.NewUniform(ink), image.Point{}, draw.Src)
	}
}
