package e2e

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var (
	blue  = color.RGBA{B: 255}
	red   = color.RGBA{R: 255}
	grey  = color.RGBA{R: 128, G: 128, B: 128}
	white = color.RGBA{R: 255, G: 255, B: 255}
)

func isClose(a, b color.Color) bool {
	r1, g1, b1, _ := a.RGBA()
	r2, g2, b2, _ := b.RGBA()
	distance := func(x, y uint32) uint32 { return (max(x, y) - min(x, y)) >> 8 }
	return max(distance(r1, r2), distance(g1, g2), distance(b1, b2)) < 24
}

func wantColour(t *testing.T, picture image.Image, x, y int, want color.Color) {
	t.Helper()
	if got := picture.At(x, y); !isClose(got, want) {
		t.Errorf("the pixel at %d,%d is %v, not %v", x, y, color.RGBAModel.Convert(got), want)
	}
}

func wantUniform(t *testing.T, picture image.Image, left, top, right, bottom int) {
	t.Helper()
	for y := top; y < bottom; y++ {
		for x := left; x < right; x++ {
			if !isClose(picture.At(x, y), picture.At(left, top)) {
				t.Errorf("something shows at %d,%d", x, y)
				return
			}
		}
	}
}

func TestScreenshots(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	a.open(s.page("/", `<body style="margin:0"><button style="position:absolute;left:50px;top:50px;width:200px;height:99px;background:#fff;border:0">Top</button>
		<div style="height:6000px;background:#00f"></div><div style="height:80px;overflow:auto"><div style="height:500px"></div><div id=r style="width:300px;height:60px;background:red"></div></div>
		<div style="height:200px;background:red"></div>`))

	view := a.do("screenshot", args{}).images[0]
	if size := view.Bounds().Size(); size != image.Pt(1280, 800) {
		t.Errorf("the viewport is %v", size)
	}
	wantColour(t, view, 900, 700, blue)

	annotated := a.do("screenshot", args{"annotate": true}).has(`button "Top" @e`).images[0]
	if isClose(annotated.At(51, 44), view.At(51, 44)) {
		t.Error("no ref was drawn")
	}

	first := a.do("screenshot", args{"full_page": true}).has("Tiles 1 to 5 of 7")
	tiles := slices.Concat(first.images, a.do("screenshot", args{"cursor": first.cursor()}).has("Tiles 6 to 7 of 7").images)
	a.fails("bad_input", "screenshot", args{"cursor": "tile-9223372036854775807"})
	height := 0
	for _, tile := range tiles {
		size := tile.Bounds().Size()
		if height += size.Y; max(size.X, size.Y) > 1568 || size.X*size.Y > 1_150_000 {
			t.Errorf("a tile is %v", size)
		}
	}
	if height != 6280 {
		t.Errorf("the tiles are %d high in all", height)
	}
	wantColour(t, tiles[3], 900, 400, blue)
	wantColour(t, tiles[6], 900, tiles[6].Bounds().Dy()-20, red)

	element := a.do("screenshot", args{"target": "css=#r"}).images[0]
	if size := element.Bounds().Size(); size != image.Pt(300, 60) {
		t.Errorf("the element is %v", size)
	}
	wantColour(t, element, 150, 30, red)
}

func TestScreenshotsOfAZoomedTab(t *testing.T) {
	t.Parallel()
	home, s := shortTemp(t), newSite(t)
	must(t, os.Mkdir(filepath.Join(home, "Default"), 0o700))
	// The zoom is 1.2 to the power of the level: 125%.
	must(t, os.WriteFile(filepath.Join(home, "Default", "Preferences"), []byte(`{"partition":{"default_zoom_level":{"x":1.2239010857415449}}}`), 0o600))
	chrome := startChromeIn(t, home, nil)
	tab := chrome.openTab(s.page("/", `<title>Zoomed</title><body style="margin:0;height:3000px;background:#00f">
		<style>div{position:absolute;left:600px;width:200px;height:100px;background:red}</style><div id=near style="top:400px"></div><div id=far style="top:2000px"></div>`), "Zoomed")
	if ratio := chrome.evaluate(tab, "devicePixelRatio"); ratio != 1.25 {
		t.Fatalf("the zoom is %v", ratio)
	}
	a := chrome.agent(t, grant(s.URL, actFreely))
	a.do("tabs", args{})
	for _, fullPage := range []bool{false, true} {
		picture := a.do("screenshot", args{"tab": "t1", "full_page": fullPage}).images[0]
		wantColour(t, picture, 590, 390, blue)
		wantColour(t, picture, 610, 410, red)
		wantColour(t, picture, 790, 490, red)
	}
	for _, target := range []string{"css=#near", "css=#far"} {
		element := a.do("screenshot", args{"tab": "t1", "target": target}).images[0]
		if size := element.Bounds().Size(); size != image.Pt(200, 100) {
			t.Errorf("%s is %v", target, size)
		}
		wantColour(t, element, 5, 5, red)
		wantColour(t, element, 195, 95, red)
	}
}
