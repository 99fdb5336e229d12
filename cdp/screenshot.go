package cdp

import (
	"cmp"
	"context"
	"math"

	"github.com/chromedp/cdproto/page"
)

// The model APIs scale down or refuse larger images.
const (
	longestSide = 1568
	mostPixels  = 1_150_000
)

// Metrics are a document's sizes in CSS pixels.
type Metrics struct {
	// X and Y are how far it is scrolled.
	X            float64 `json:"x"`
	Y            float64 `json:"y"`
	Width        float64 `json:"width"`
	Height       float64 `json:"height"`
	ScrollWidth  float64 `json:"scrollWidth"`
	ScrollHeight float64 `json:"scrollHeight"`
	// Ratio is the number of device pixels to a CSS pixel.
	Ratio float64 `json:"ratio"`

	// zoom is the tab's, which script can't tell from the screen's share of Ratio.
	zoom float64
}

// Metrics measures a main document for Capture.
func (d *Document) Metrics(ctx context.Context) (Metrics, error) {
	asked := send(d.session, page.GetLayoutMetrics, none)
	size, err := d.measure(ctx)
	if err != nil {
		return size, err
	}
	layout, err := asked.waitUnless(ctx, d.blocked)
	if isProtocolError(err) {
		err = ErrDocumentGone
	}
	if layout.CSSVisualViewport != nil {
		size.zoom = layout.CSSVisualViewport.Zoom
	}
	return size, err
}

func (d *Document) measure(ctx context.Context) (size Metrics, err error) {
	err = d.Call(ctx, &size, "metrics")
	return size, err
}

// Area is a part of a page, in CSS pixels from its top left corner.
type Area struct {
	X, Y, Width, Height float64
}

// Tiles cuts an area into pieces that each fit the limits at a readable size.
func (a Area) Tiles() (tiles []Area) {
	scale := min(1, longestSide/a.Width)
	height := math.Floor(min(longestSide, mostPixels/(a.Width*scale)) / scale)
	for top := 0.0; top < a.Height; top += height {
		tiles = append(tiles, Area{a.X, a.Y + top, a.Width, min(height, a.Height-top)})
	}
	return tiles
}

// Scale is the number of image pixels to a CSS pixel in a picture of the area.
func (a Area) Scale() float64 {
	return min(1, longestSide/a.Width, longestSide/a.Height, math.Sqrt(mostPixels/(a.Width*a.Height)))
}

// Capture takes a JPEG of an area of the main document, whose metrics are given.
func (d *Document) Capture(ctx context.Context, area Area, size Metrics) ([]byte, error) {
	d.Tab().keepDrawing()
	params := page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(75)), OptimizeForSpeed: new(true)}
	view := Area{size.X, size.Y, size.Width, size.Height}
	if scale := area.Scale() / size.Ratio; area != view || scale != 1 {
		// A clip is in device-independent pixels.
		zoom := cmp.Or(size.zoom, 1)
		params.Clip = &page.Viewport{X: area.X * zoom, Y: area.Y * zoom, Width: area.Width * zoom, Height: area.Height * zoom, Scale: scale}
		isInView := area.X >= view.X && area.Y >= view.Y && area.X+area.Width <= view.X+view.Width && area.Y+area.Height <= view.Y+view.Height
		params.CaptureBeyondViewport = new(!isInView)
	}
	shot, err := ask(ctx, d, page.CaptureScreenshot, params)
	if err == nil && d.IsGone() {
		// The picture may be of the next page, which has been neither judged nor masked.
		err = ErrDocumentGone
	}
	return shot.Data, err
}
