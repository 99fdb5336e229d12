package cli

import (
	"context"
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// verb returns a command that works on the data directory. A running server then takes in what it has changed.
func verb(use, short string, run func(home string, words []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: asInUsage,
		RunE: func(command *cobra.Command, words []string) error {
			home, err := config.Home()
			if err == nil {
				err = run(home, words)
			}
			if err != nil {
				return err
			}
			return tellServer(command.Context(), home)
		},
	}
}

// tellServer has a running server take in what was changed in the data directory.
func tellServer(ctx context.Context, home string) error {
	if record := api.ServeSlot(home).Find(); record != nil {
		return record.Ask(ctx, http.MethodPost, "/owner/reload", nil, nil)
	}
	return nil
}

// plainly drops a fault's code, which is for programs that call tools.
func plainly(err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return errors.New(failure.Message)
	}
	return err
}
