package actions

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

type emulateInput struct {
	Device      string  `arg:"device" about:"\"Pixel 5\", \"iPhone 13\""`
	Viewport    string  `arg:"viewport" about:"\"800x600\""`
	ColorScheme string  `arg:"color_scheme" enum:"light,dark"`
	Locale      string  `arg:"locale"`
	TimeZone    string  `arg:"timezone"`
	Location    string  `arg:"location" about:"\"latitude,longitude\""`
	Network     string  `arg:"network" enum:"slow-3g,slow-4g,fast-4g,none"`
	CPU         float64 `arg:"cpu" about:"Slowdown factor"`
	Offline     *bool   `arg:"offline"`
	Reset       bool    `arg:"reset" about:"First undo all earlier settings"`
	onTab
}

// over returns an emulation with this input's settings laid over it.
func (in *emulateInput) over(e cdp.Emulation) (cdp.Emulation, error) {
	if in.Reset {
		e = cdp.Emulation{}
	}
	if in.Device != "" {
		e.Device, e.Width, e.Height = in.Device, 0, 0
	}
	e.ColorScheme, e.Locale, e.TimeZone = cmp.Or(in.ColorScheme, e.ColorScheme), cmp.Or(in.Locale, e.Locale), cmp.Or(in.TimeZone, e.TimeZone)
	if e.Network, e.CPUSlowdown = cmp.Or(in.Network, e.Network), cmp.Or(in.CPU, e.CPUSlowdown); e.Network == "none" {
		e.Network = ""
	}
	if in.Offline != nil {
		e.Offline = *in.Offline
	}
	if in.Viewport != "" {
		if _, err := fmt.Sscanf(in.Viewport, "%dx%d", &e.Width, &e.Height); err != nil || min(e.Width, e.Height) < 50 || max(e.Width, e.Height) > 8000 {
			return e, fault.New(fault.BadInput, `the viewport must be such as "800x600", with each side from 50 to 8000.`)
		}
	}
	if in.Location != "" {
		e.Location = new([2]float64)
		if _, err := fmt.Sscanf(in.Location, "%f,%f", &e.Location[0], &e.Location[1]); err != nil || !(math.Abs(e.Location[0]) <= 90 && math.Abs(e.Location[1]) <= 180) {
			return e, fault.New(fault.BadInput, `the location must be a latitude and a longitude, such as "52.52,13.40".`)
		}
	}
	return e, e.Check()
}

// String words the settings for a card.
func (in *emulateInput) String() string {
	var settings []string
	for field, value := range reflect.ValueOf(*in).Fields() {
		if name := field.Tag.Get("arg"); name != "" && !value.IsZero() {
			settings = append(settings, fmt.Sprintf("%s=%v", name, reflect.Indirect(value)))
		}
	}
	return strings.Join(settings, " ")
}

func (in *emulateInput) validate() error {
	_, err := in.over(cdp.Emulation{})
	return err
}

// ParseEmulation reads the settings that the diagnose command shares with browser_emulate.
func ParseEmulation(device, viewport, network string, cpu float64) (cdp.Emulation, error) {
	return (&emulateInput{Device: device, Viewport: viewport, Network: network, CPU: cpu}).over(cdp.Emulation{})
}

func emulateTool() *Tool {
	return define(Tool{
		Name: "emulate", Capability: guards.Emulation, Effect: Moves,
		Description: "Make the tab pretend. Settings add up and last across navigations.",
	}, func(ctx context.Context, c *call, in *emulateInput) error {
		tab, err := c.visit.TabToNavigate(ctx, c.tabName(in.onTab))
		if err != nil {
			return err
		}
		c.used = tab
		wanted, _ := in.over(tab.Emulation())
		done := "Set."
		if in.Device != "" || in.Locale != "" {
			done += " Reload for the server to see it."
		}
		change, act := guards.Change{Verb: guards.Emulate, Text: in.String()}, func(a *cdp.Action) error { return a.Emulate(ctx, wanted) }
		if page := tab.Document(); page.IsErrorPage() || page.URL() == cdp.BlankURL {
			// There is no view to report on.
			_, err := tab.Apply(ctx, change, act)
			c.done = done
			return err
		}
		return c.apply(ctx, tab, done, change, act)
	})
}

type traceInput struct {
	Action string `arg:"action" enum:"reload,start,stop" about:"reload (default) traces one page load"`
	onTab
}

func traceTool() *Tool {
	return define(Tool{
		Name: "trace", Capability: guards.Tracing, Effect: Moves,
		Description: "Record a performance trace for DevTools into the workspace, and sum it up.",
	}, func(ctx context.Context, c *call, in *traceInput) error {
		tab, err := c.tab(ctx, in.onTab)
		if err != nil {
			return err
		}
		if in.Action != "stop" {
			if _, err := tab.Main(ctx); err != nil {
				return err
			}
			if _, err := tab.Apply(ctx, guards.Change{Verb: guards.Trace}, func(a *cdp.Action) error { return a.StartTrace(ctx) }); err != nil {
				return err
			}
		}
		var failure error
		switch in.Action {
		case "start":
			c.note("Recording. Act, and then call this with stop.")
			return nil
		case "", "reload":
			if failure = c.need(guards.Navigation); failure == nil {
				_, failure = tab.Apply(ctx, guards.Change{Verb: guards.Navigate}, func(a *cdp.Action) error { return a.Reload(ctx) })
			}
			if main, err := tab.Main(ctx); err == nil && failure == nil {
				_, failure = tab.Apply(ctx, guards.Change{Verb: guards.Watch}, func(a *cdp.Action) error { return a.Linger(ctx, main, loadLinger) })
			}
		}
		path, summary, err := tab.SaveTrace(ctx)
		if err = cmp.Or(failure, err); err == nil {
			c.note("Saved %s. DevTools opens it under Performance.", path)
			c.show(summary, "")
		}
		return err
	})
}

type evaluateInput struct {
	Script string `arg:"script,required" about:"An expression, statements or a function; await works"`
	onTab
}

func evaluateTool() *Tool {
	return define(Tool{
		Name: "evaluate", Capability: guards.Evaluation, Effect: Changes,
		Description: "Run JavaScript in the page. Returns its result as JSON, and what changed.",
	}, func(ctx context.Context, c *call, in *evaluateInput) error {
		// The values to hide are learnt before the script can remove them, and again for those that it adds.
		tab, _, err := c.inspect(ctx, in.onTab, diagnostics.Selection{})
		if err != nil {
			return err
		}
		main, err := tab.Main(ctx)
		if err != nil {
			return err
		}
		var result string
		err = c.apply(ctx, tab, "Ran.", guards.Change{Verb: guards.Evaluate, Text: in.Script}, func(a *cdp.Action) (err error) {
			result, err = a.Evaluate(ctx, main, in.Script)
			return err
		})
		if after, inspectErr := tab.Inspect(ctx, diagnostics.Selection{}); inspectErr == nil {
			hide := func(text string) string { return c.visit.Redactor().Log(after.Hide(text)) }
			if err != nil {
				failure := asFault(err)
				return failure.Quoting(hide(failure.Quote))
			}
			if result != "" {
				c.show("result: "+hide(result), "")
			}
		} else if err != nil {
			return asFault(err).Quoting("")
		} else {
			c.note("Its result is withheld, as the page can no longer be read.")
		}
		return nil
	})
}
