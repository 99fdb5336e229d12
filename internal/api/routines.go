package api

import (
	"context"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/routine"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

// exported is a file for the person to save.
type exported struct {
	File string `json:"file"`
	Text string `json:"text"`
}

func (s *server) addRoutineRoutes(route func(pattern string, handle visitorHandler)) {
	library := routine.Library(s.settings.Home)
	route("GET /api/routines", forPanel(func(*visitor) (any, error) {
		items, err := library.Items()
		return map[string]any{"items": items}, err
	}))
	route("GET /api/routines/{id}", forPanel(func(v *visitor) (any, error) {
		name, text, err := library.Export(v.PathValue("id"))
		return exported{name, text}, err
	}))
	route("DELETE /api/routines/{id}", forPanel(func(v *visitor) (any, error) { return struct{}{}, library.Delete(v.PathValue("id")) }))
	route("POST /api/routines", forPanel(func(v *visitor) (any, error) {
		var reviewed struct {
			Name   string
			Lesson routine.Lesson
		}
		if err := v.decode(&reviewed); err != nil {
			return nil, err
		}
		file, err := reviewed.Lesson.File(reviewed.Name)
		if err != nil {
			return nil, err
		}
		id, err := library.Save(file)
		return map[string]string{"id": id}, err
	}))
	route("PUT /api/notes", forPanel(func(v *visitor) (any, error) {
		var note struct{ Origin, Text string }
		if err := v.decode(&note); err != nil {
			return nil, err
		}
		return struct{}{}, library.SetNote(note.Origin, s.guard.Conceal(note.Text))
	}))
	route("POST /api/lesson", forPanel(s.teach))
	route("POST /api/routines/{id}/run", forPanel(func(v *visitor) (any, error) { return nil, s.replay(v, library) }))
}

func (s *server) teach(v *visitor) (any, error) {
	var asked struct{ Tab guards.SeenTab }
	if err := v.decode(&asked); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var show func(ended string)
	var showing sync.WaitGroup
	recording, changed := routine.NewRecording(asked.Tab.URL), make(chan struct{}, 1)
	recorded, finish := context.WithCancel(v.Context())
	defer finish()
	why, err := v.consent.Teach(v.Context(), asked.Tab, func(caller *guards.Caller) {
		send := v.stream()
		show = func(ended string) {
			mu.Lock()
			lesson := recording.Lesson(caller.Redactor().Message)
			mu.Unlock()
			send(map[string]any{"caller": caller.ID(), "ended": ended, "lesson": lesson})
		}
		showing.Go(func() {
			for recorded.Err() == nil {
				show("")
				select {
				case <-changed:
				case <-recorded.Done():
				}
			}
		})
	}, func(deed string) {
		mu.Lock()
		defer mu.Unlock()
		if recording.Hear(deed); len(changed) == 0 {
			changed <- struct{}{}
		}
	})
	if finish(); err == nil {
		showing.Wait()
		show(why)
	}
	return nil, err
}

func (s *server) replay(v *visitor, library routine.Library) error {
	var asked struct {
		Values map[string]string
		Tab    *guards.SeenTab
	}
	if err := v.decode(&asked); err != nil {
		return err
	}
	session := actions.NewPatientSession(s.guard, guards.PanelReplay, s.log)
	defer session.End()
	plan, err := actions.PlanRoutine(session, library, v.PathValue("id"), asked.Values)
	if err != nil {
		return err
	}
	if session.Introduce(plan.Name); asked.Tab != nil {
		if err := v.consent.Lend(v.Context(), session.Caller().ID(), *asked.Tab); err != nil {
			return err
		}
	}
	// Stop ends the routine, and not just its step.
	ctx, stop := context.WithCancel(v.Context())
	defer stop()
	defer context.AfterFunc(session.Caller().Visit().Going, stop)()
	send, player := v.stream(), actions.PlayerOf(session)
	send(map[string]any{"type": "caller", "caller": session.Caller().ID()})
	player.Progress = func(index int, step runfile.StepResult) {
		event := map[string]any{"type": "step", "index": index, "status": step.Status}
		if step.Code != "" {
			event["status"], event["problem"] = runfile.Failed, strings.TrimSpace(step.Reason()+"\n"+step.Page)
		}
		send(event)
	}
	send(map[string]any{"type": "done", "passed": player.Play(ctx, plan).Status == runfile.Passed})
	return nil
}
