package cdp

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// dragSteps is enough moves for pointer-driven libraries to pass their thresholds and follow along.
const dragSteps = 4

// drag is a held pointer. Once the page starts an HTML5 drag, moves are sent as drag events.
type drag struct {
	*Action
	at         Point
	hasEntered bool
}

// Drag presses one element, moves to another and lets go there.
func (a *Action) Drag(ctx context.Context, from, to Element) error {
	// The destination first, so that a mistake there is found before anything is picked up.
	if _, err := a.reach(ctx, to, false); err != nil {
		return err
	}
	start, err := a.reach(ctx, from, true)
	if err != nil {
		return err
	}
	// It is measured now if it can be, before the dragged thing gets in front of it.
	destination, err := to.sight(ctx, "", false)
	if err != nil {
		return err
	}
	if _, err := call(ctx, a.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true}); err != nil {
		return err
	}
	defer post(a.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: false})
	guarded, err := from.withFrames(ctx)
	if err == nil {
		err = announcePress(ctx, guarded, 1)
	}
	if err != nil {
		return err
	}
	d := &drag{Action: a, at: start}
	if _, err = a.press(ctx, guarded, PlainPress.events(start)[:2]); err == nil {
		err = d.carry(ctx, from, to, destination.Points)
	}
	if err != nil {
		return errors.Join(err, d.letGo(context.WithoutCancel(ctx), input.DispatchDragEventTypeDragCancel))
	}
	if err := d.letGo(ctx, input.DispatchDragEventTypeDrop); err != nil {
		return err
	}
	if err := a.Settle(ctx); err != nil {
		return err
	}
	return a.confirm(ctx, to.Document, nil, "confirmDrop", d.hasEntered)
}

// carry moves the held pointer to the destination, which is scrolled to only if inView has no point of it.
func (d *drag) carry(ctx context.Context, from, to Element, inView []Point) error {
	start := d.at
	if err := d.follow(ctx, from.Document, Point{start.X + 4, start.Y + 4}, Point{start.X + 8, start.Y + 8}); err != nil {
		return err
	}
	if len(inView) == 0 {
		end, err := d.reach(ctx, to, false)
		if err != nil {
			return err
		}
		inView = []Point{end}
	}
	if err := to.Document.Call(ctx, nil, "expectDrop"); err != nil {
		return err
	}
	end := inView[0]
	var path []Point
	for step := 1.0; step <= dragSteps; step++ {
		path = append(path, Point{start.X + (end.X-start.X)*step/dragSteps, start.Y + (end.Y-start.Y)*step/dragSteps})
	}
	return d.follow(ctx, from.Document, append(path, end)...)
}

func (d *drag) follow(ctx context.Context, document *Document, path ...Point) error {
	for _, point := range path {
		if err := d.moveTo(ctx, point); err != nil {
			return err
		}
		// Libraries pick up a drag, and make room for it, on short timers.
		if err := document.Call(ctx, nil, "settle", 250, fully); err != nil {
			return err
		}
	}
	return nil
}

func (d *drag) data() *input.DragData {
	return locked(d.browser, func() *input.DragData { return d.dragData })
}

func (d *drag) event(kind input.DispatchDragEventType) input.DispatchDragEventParams {
	return input.DispatchDragEventParams{Type: kind, X: d.at.X, Y: d.at.Y, Data: d.data()}
}

func (d *drag) moveTo(ctx context.Context, to Point) error {
	d.at = to
	if d.data() == nil {
		held := move(to)
		held.Button, held.Buttons, held.Force = input.MouseButtonLeft, 1, 0.5
		return dispatch(ctx, d.Action, input.DispatchMouseEvent, held)
	}
	if len(d.data().Files) > 0 {
		return fault.New(fault.Denied, "the drag carries files from the disk.")
	}
	if !d.hasEntered {
		d.hasEntered = true
		if err := dispatch(ctx, d.Action, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDragEnter)); err != nil {
			return err
		}
	}
	return dispatch(ctx, d.Action, input.DispatchDragEvent, d.event(input.DispatchDragEventTypeDragOver))
}

func (d *drag) letGo(ctx context.Context, ending input.DispatchDragEventType) error {
	if d.data() != nil {
		return dispatch(ctx, d.Action, input.DispatchDragEvent, d.event(ending))
	}
	return dispatch(ctx, d.Action, input.DispatchMouseEvent, PlainPress.events(d.at)[2])
}
