package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/config"
)

// settingFlags are the flags that beat the environment and the config file.
type settingFlags struct {
	config, attach, workspace string
	headed                    bool
	allow                     []string
}

// addTo gives a command the flags of those that use a browser.
func (f *settingFlags) addTo(command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	flags.StringVar(&f.attach, "attach", "", "use a running browser: auto for your everyday one, or its debugging endpoint's `URL`")
	flags.BoolVar(&f.headed, "headed", false, "show the browser that is launched")
	flags.StringVar(&f.workspace, "workspace", "", "upload from and download to this `DIR`")
	flags.StringArrayVar(&f.allow, "allow", nil, "grant acting on an `ORIGIN` (repeatable)")
	return command
}

func (f *settingFlags) load(command *cobra.Command) (*config.Config, error) {
	settings, err := config.Load(f.config)
	if err != nil {
		return nil, err
	}
	given := command.Flags().Changed
	if given("attach") {
		if err := config.CheckAttach(f.attach); err != nil {
			return nil, fmt.Errorf("--attach: %w", err)
		}
		settings.Browser.Attach = f.attach
	}
	if given("headed") {
		settings.Browser.Headed = f.headed
	}
	if given("workspace") {
		settings.Workspace.Root = f.workspace
	}
	if root := settings.Workspace.Root; root != "" {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the workspace %q is not a folder. Create it, or choose another", root)
		}
	}
	source, origins := "TABWARDEN_ALLOW", config.AllowedByEnvironment()
	if given("allow") {
		source, origins = "--allow", f.allow
	}
	grants, err := config.ActGrants(origins)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	settings.Grants = append(settings.Grants, grants...)
	return settings, nil
}

// newLog returns the log. normal is the level that is usual for the command.
func newLog(settings *config.Config, normal zerolog.Level) zerolog.Logger {
	level := map[string]zerolog.Level{"quiet": zerolog.ErrorLevel, "normal": normal, "verbose": zerolog.DebugLevel}[settings.Log.Level]
	return zerolog.New(zerolog.ConsoleWriter{Out: os.Stderr, NoColor: true, TimeFormat: time.TimeOnly}).Level(level).With().Timestamp().Logger()
}
