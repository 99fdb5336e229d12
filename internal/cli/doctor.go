package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// checkup prints the verdict on each link, and keeps the status of the first that fails.
type checkup struct {
	status exitError
}

func (c *checkup) report(link, finding string, err error, status exitError) bool {
	verdict := "ok"
	if err != nil {
		verdict, finding, c.status = "FAIL", err.Error(), cmp.Or(c.status, status)
		if known, ok := errors.AsType[*fault.Error](err); ok {
			finding = known.Message
		}
	}
	printVerdict(verdict, link, finding)
	return err == nil
}

func doctorCommand(flags *settingFlags) *cobra.Command {
	return flags.addTo(&cobra.Command{
		Use:   "doctor",
		Short: "Check the config, the browser, the server, the panel, the model and each configured site, and name the fix",
		Args:  asInUsage,
		RunE: func(command *cobra.Command, _ []string) error {
			var c checkup
			if c.run(command, flags); c.status != 0 {
				return c.status
			}
			return nil
		},
	})
}

func (c *checkup) run(command *cobra.Command, flags *settingFlags) {
	settings, err := flags.load(command)
	if err != nil {
		c.report("config", "", err, exitUsage)
		return
	}
	c.report("config", fmt.Sprintf("%s (grants: %d)", cmp.Or(settings.File, "defaults; no config.toml in "+settings.Home), len(settings.Grants)), nil, 0)
	for _, name := range slices.Sorted(maps.Keys(settings.Secrets)) {
		variable := settings.Secrets[name].Env
		var err error
		if os.Getenv(variable) == "" {
			err = fmt.Errorf("%s has no value. Set %s in tabwarden's environment", name, variable)
		}
		c.report("secret", name+" from "+variable, err, exitUsage)
	}

	if record := api.ServeSlot(settings.Home).Find(); record != nil {
		c.checkServer(command.Context(), record)
		// A second connection to the person's browser would prompt them again.
		if attach := settings.Browser.Attach; attach == config.AttachAuto || (attach != "" && api.PlaceOf(attach) == record.Place) {
			return
		}
	} else if settings.Browser.Attach == config.AttachAuto {
		endpoint, err := cdp.FindEveryday()
		c.report("browser", "your everyday one listens at "+api.PlaceOf(endpoint), err, exitNoBrowser)
		listener, err := api.Listen(settings.Server)
		if c.report("server", "not running, and its port is free", err, exitUsage) {
			_ = listener.Close()
		}
		return
	}

	link := "port"
	if settings.Browser.Attach == "" {
		link = "launch"
		if path, err := cdp.Find(settings.Browser.Path); !c.report("browser", path, err, exitNoBrowser) {
			return
		}
	}
	guard := guards.New(settings, zerolog.Nop())
	defer guard.Close()
	product, err := guard.CheckBrowser(command.Context())
	if !c.report(link, product, cmp.Or(cdp.CheckVersion(product), err), exitNoBrowser) || link == "port" {
		return
	}
	// Only in a throwaway browser, as a check must open no tab in a person's.
	session := actions.NewSession(guard, "", zerolog.Nop())
	for _, site := range settings.Sites {
		arguments, _ := parseArguments("navigate", []string{"url=" + site.Origin.String()})
		result := session.Queue("navigate", arguments)(command.Context())
		var err error
		if reason, _, _ := strings.Cut(result.Text, "\n"); result.Code != "" {
			err = fmt.Errorf("%s: %s", site.Origin.String(), reason)
		}
		c.report("site", site.Origin.String()+" loads", err, exitFailed)
	}
}

func (c *checkup) checkServer(ctx context.Context, record *api.Record) {
	var health api.Health
	err := record.Ask(ctx, http.MethodGet, "/health", nil, &health)
	if err == nil && health.Version != version() {
		err = fmt.Errorf("it is tabwarden %s, and this is %s. End it with `tabwarden stop`", health.Version, version())
	}
	if !c.report("server", fmt.Sprintf("process %d at http://%s", record.PID, record.Address), err, exitFailed) {
		return
	}
	defer checkModel(ctx, record)
	failure := func(holds *bool, text string) error {
		if *holds {
			return nil
		}
		return errors.New(text)
	}
	if c.report("attached", "the server has its browser", cmp.Or(failure(health.Browser, health.Problem), cdp.CheckVersion(health.Product)), exitNoBrowser) {
		c.report("panel", "paired and connected", failure(health.Panel, "none is connected. Open tabwarden's side panel and press Pair; if the browser lacks it, see `tabwarden extension --help`"), exitFailed)
	}
}

// checkModel fails nothing, as only the panel's chat needs a model.
func checkModel(ctx context.Context, record *api.Record) {
	verdict, finding := "ok", ""
	if err := record.Ask(ctx, http.MethodGet, "/owner/model", nil, &finding); err != nil {
		verdict, finding = "none", "the panel's chat has no model. "+fault.Sentence(err)
	}
	printVerdict(verdict, "model", finding)
}

func printVerdict(verdict, link, finding string) {
	fmt.Printf("%-4s  %-9s  %s\n", verdict, link, strings.ReplaceAll(finding, "\n", "\n                 "))
}
