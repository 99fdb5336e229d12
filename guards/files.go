package guards

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

// Folder is the reading half of a workspace.
type Folder interface {
	List(path string) ([]string, error)
	Read(path string) (workspace.File, error)
}

// Folder returns the workspace, for reading.
func (v *Visit) Folder() (Folder, error) {
	return v.guard.workspace.Load(), v.guard.desk.barred()
}

// ChangeFile shows the person what edit makes of a file and, if they approve and it is still as it was, writes that.
func (v *Visit) ChangeFile(ctx context.Context, path string, edit func(workspace.File) (string, error)) (hasChanged bool, err error) {
	g, d := v.guard, v.guard.desk
	folder := g.workspace.Load()
	file, err := folder.Read(path)
	if err = cmp.Or(d.barred(), err); err != nil {
		return false, err
	}
	text, err := edit(file)
	if err != nil || (file.Exists && text == file.Text) {
		return false, err
	}
	if !g.CanAsk() {
		return false, fault.New(fault.NeedsApproval, "each change to a file needs the person's approval, and nobody is there to ask. They can run tabwarden with --attach auto for the side panel.")
	}
	step := Step{Action: "create file", Element: file.Path, Text: g.Conceal(udiff.Unified(file.Path, file.Path, file.Text, text))}
	if file.Exists {
		step.Action = "change file"
	}
	// A card spells out control characters, which would litter each line of a Windows file.
	if strings.Contains(file.Text, "\r\n") {
		step.Text = strings.ReplaceAll(step.Text, "\r\n", "\n")
	}
	step.logged = step.Action + " " + strconv.Quote(file.Path)
	if err := v.ask(ctx, &card{Card: Card{Kind: fileCard, Steps: []Step{step}}}, nil); err != nil {
		return false, err
	}
	if err = v.mayGoOn(ctx); err == nil && g.workspace.Load().Root != folder.Root {
		err = fault.New(fault.Stale, "the person chose another workspace while the card was open, so nothing was written.")
	}
	if err == nil {
		err = folder.Replace(file, text)
	}
	event := "done"
	if fault.Is(err, fault.Stale) {
		event = "stale"
	} else if err != nil {
		event = "failed"
	}
	d.update(func() { d.record("action", event, v.Caller, origin.Origin{}, step.logged) })
	return err == nil, err
}

// SetWorkspace chooses the folder that uploads, downloads and file edits touch.
func (p *Consent) SetWorkspace(root string) {
	g := p.guard
	if former := g.workspace.Swap(&workspace.Workspace{Root: root, Home: g.config.Home}); former.Root != root {
		p.Note("workspace set", root)
	}
}
