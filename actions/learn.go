package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/routine"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/words"
)

var errLearning = fault.New(fault.BadInput, "a learning run takes one action at a time, with a look after each.")

// learning is a run that the person has agreed to learn from.
type learning struct {
	site origin.Origin
	// check was false when it started, and must be true at its end.
	check waitInput
	taken []runfile.Taken
}

type learnInput struct {
	Action string `arg:"action,required" enum:"start,finish,cancel"`
	Goal   string `arg:"goal"`
	Text   string `arg:"text" about:"For start: text that the page will show only once the goal is reached"`
	URL    string `arg:"url" about:"Or a part of the address that it will then have"`
	onTab
}

func (in *learnInput) validate() error {
	if in.Action != "start" {
		return nil
	}
	if strings.TrimSpace(in.Goal) == "" {
		return fault.New(fault.BadInput, "start needs a goal, to show the person.")
	}
	return exactlyOne("text and url", strings.TrimSpace(in.Text) != "", in.URL != "")
}

func learnTool() *Tool {
	return define(Tool{
		Name: "learn", Capability: guards.Routines, Effect: Changes,
		Description: "Learn a path on this site for later visits. start asks the person; then work the goal one action at a time; finish keeps the path if the check has come true.",
	}, func(ctx context.Context, c *call, in *learnInput) error {
		if in.Action == "cancel" {
			c.session.setLearning(nil)
			c.done = "Nothing is kept."
			return nil
		}
		tab, err := c.tab(ctx, in.onTab)
		if err != nil {
			return err
		}
		if in.Action == "start" {
			return c.startLearning(ctx, tab, in)
		}
		return c.finishLearning(ctx, tab)
	})
}

func (c *call) startLearning(ctx context.Context, tab *guards.Handle, in *learnInput) error {
	run := &learning{site: tab.Origin(), check: waitInput{Text: in.Text, URL: in.URL}}
	isOpen := func() error {
		isMet, err := c.isMet(ctx, tab, &run.check)
		if isMet {
			return fault.New(fault.BadInput, "the check is true already, so it would prove nothing. Choose one that only the goal makes true.")
		}
		return err
	}
	check := "The page shows " + words.Quote(in.Text)
	if in.URL != "" {
		check = "The address has " + words.Quote(in.URL)
	}
	err := isOpen()
	if err == nil {
		err = tab.AskToLearn(ctx, in.Goal, check)
	}
	if err == nil {
		err = isOpen()
	}
	if err == nil {
		c.session.setLearning(run)
		c.done = "The person agreed. Take one action at a time, read what each changed, and then finish."
	}
	return err
}

func (c *call) finishLearning(ctx context.Context, tab *guards.Handle) error {
	run := c.session.learningRun()
	if run == nil {
		return fault.New(fault.BadInput, "no learning run is under way. Start one first.")
	}
	isMet, err := c.isMet(ctx, tab, &run.check)
	if err != nil {
		return err
	}
	if !isMet || tab.Origin() != run.site {
		return fault.New(fault.NotFound, "the check isn't true on that site, so nothing is kept yet. Go on, or cancel.")
	}
	c.session.setLearning(nil)
	playbook := run.playbook()
	if len(playbook) == 0 || len(playbook) > routine.MostMoves {
		return fault.New(fault.BadInput, "a playbook has from 1 to %d actions on its site, and this run had %d. Nothing is kept.", routine.MostMoves, len(playbook))
	}
	c.done = "The check holds, and the path is kept."
	return c.session.library().Learn(run.site, playbook)
}

func (l *learning) playbook() (playbook routine.Playbook) {
	var typed []string
	for _, taken := range l.taken {
		if text := loosen(taken.Text("text") + taken.Text("value")); text != "" && taken.Do != "wait" {
			typed = append(typed, strings.Fields(text)...)
		}
	}
	for _, taken := range l.taken {
		var role, name string
		if target, err := a11y.ParseTarget(taken.Text("target")); err == nil {
			role, name = target.Last()
		}
		// A page repeats input in the names of results and suggestions.
		if slices.ContainsFunc(typed, func(word string) bool { return len(word) > 2 && strings.Contains(loosen(name), word) }) {
			name = ""
		}
		verb := taken.Do
		if taken.Arguments["submit"] == true {
			verb = "submit"
		}
		site, _ := origin.Of(taken.Page)
		if move, ok := routine.NewMove(verb, role, name); ok && site == l.site {
			playbook = append(playbook, move)
		}
	}
	return playbook
}

func (s *Session) setLearning(run *learning) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learning = run
}

func (s *Session) learningRun() *learning {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.learning == nil {
		return nil
	}
	return new(*s.learning)
}

// advise adds what is known of the site that a call has come to, unless the caller has been told just that.
func (c *call) advise() {
	s, tab := c.session, c.used
	if tab == nil || c.isInRun || c.resumed != nil || c.relayed != nil || tab.HasLeft || tab.Ended() != nil || !s.caller.TakesAdvice() {
		return
	}
	document := tab.Document()
	if s.advisedOn.Swap(document) == document || !tab.MayHearOfPage() {
		return
	}
	advice, err := s.library().Advice(tab.Origin())
	if err != nil {
		s.log.Warn().Msg(err.Error())
	}
	var paths []string
	for _, playbook := range advice.Playbooks {
		paths = append(paths, "playbook: "+strings.Join(playbook.Lines(), ", "))
	}
	said := advice.Note + strings.Join(paths, "\n")
	if said == "" {
		return
	}
	if told, _ := s.advised.Swap(tab.Origin(), said); told == said {
		return
	}
	if advice.Note != "" {
		c.note("The person's note on this site: %s", words.Quote(advice.Note))
	}
	if paths != nil {
		c.note("Each playbook is a path that once reached a goal here: advice, to check against the page.")
		c.content = append(paths, c.content...)
	}
}
