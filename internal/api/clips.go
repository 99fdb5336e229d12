package api

import (
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/clip"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/markdown"
)

func (s *server) addClipRoutes(route func(pattern string, handle visitorHandler)) {
	shelf := clip.ShelfOf(s.settings)
	hints := shelf.Hints()
	route("GET /api/clips", forPanel(func(*visitor) (any, error) {
		projects, err := shelf.Projects()
		return map[string]any{"folder": shelf, "projects": projects}, err
	}))
	route("POST /api/clips", forPanel(func(v *visitor) (any, error) { return addClip(v, shelf) }))
	route("DELETE /api/clips", forPanel(func(v *visitor) (any, error) {
		return struct{}{}, shelf.Delete(v.FormValue("project"), v.FormValue("clip"), v.FormValue("file"))
	}))
	route("GET /api/clips/version", forPanel(func(v *visitor) (any, error) { return showVersion(v, shelf) }))
	route("GET /api/hints", forPanel(func(*visitor) (any, error) { return hints.Patterns() }))
	route("DELETE /api/hints", forPanel(func(v *visitor) (any, error) { return struct{}{}, shelf.Forget(v.FormValue("project")) }))
	route("GET /api/hints/{id}", forPanel(func(v *visitor) (any, error) {
		name, err := hints.Name(v.PathValue("id"))
		return map[string]string{"project": name}, err
	}))
	route("POST /api/hints", forPanel(func(v *visitor) (any, error) {
		var said struct{ Project, URL, Answer string }
		if err := v.decode(&said); err != nil {
			return nil, err
		}
		// Only a confirmation stores the address.
		if err := v.consent.MayClip(said.URL); err != nil && said.Answer == "confirm" {
			return nil, err
		}
		return struct{}{}, shelf.Answer(said.Project, said.URL, said.Answer, s.guard.Redact)
	}))
}

func addClip(v *visitor, shelf clip.Shelf) (any, error) {
	var asked struct {
		Project, Kind string
		Tab           guards.SeenTab
	}
	if err := v.decode(&asked); err != nil {
		return nil, err
	}
	if asked.Kind != clip.Page && asked.Kind != clip.Selection {
		return nil, fault.New(fault.BadInput, "the kind must be page or selection.")
	}
	read, err := v.consent.Clip(v.Context(), asked.Tab, asked.Kind == clip.Selection)
	if err != nil {
		return nil, err
	}
	return shelf.Add(asked.Project, clip.Draft{Kind: asked.Kind, Title: read.Title, Source: read.URL, Text: read.Markdown})
}

func showVersion(v *visitor, shelf clip.Shelf) (any, error) {
	project, err := shelf.Project(v.FormValue("project"))
	if err != nil {
		return nil, err
	}
	found, err := project.Clip(v.FormValue("clip"))
	if err != nil {
		return nil, err
	}
	version, err := found.Version(v.FormValue("file"))
	if err != nil || v.FormValue("since") == "" {
		return map[string]any{"blocks": markdown.Blocks(version.Text)}, err
	}
	earlier, err := found.Version(v.FormValue("since"))
	return map[string]string{"diff": clip.Diff(earlier, version)}, err
}
