package actions

import (
	"context"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
)

func TestAPanicEndsOnlyItsOwnCall(t *testing.T) {
	session := NewSession(guards.New(&config.Config{Home: t.TempDir()}, zerolog.Nop()), "test", zerolog.Nop())
	failed := session.newCall().launch(t.Context(), func(context.Context) error { panic("on purpose") })
	if failed.Code == "" || !strings.Contains(failed.Text, "a fault in tabwarden: on purpose") {
		t.Errorf("a panic gave %+v", failed)
	}
	next := session.newCall()
	if got := next.launch(t.Context(), func(context.Context) error {
		next.note("Done.")
		return nil
	}); got.Code != "" || !strings.Contains(got.Text, "Done.") {
		t.Errorf("the next call gave %+v", got)
	}
}
