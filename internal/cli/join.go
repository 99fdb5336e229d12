package cli

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

const (
	startLimit = 30 * time.Second
	// pollInterval paces the looks at a slot, as nothing announces another process's lock.
	pollInterval = 5 * time.Millisecond
)

// runnerFor returns where a command's calls run: in a server, which it joins, or in this process.
func runnerFor(command *cobra.Command, settings *config.Config, credential string, switched chan struct{}, log zerolog.Logger) (runner actions.Runner, release func(), err error) {
	remote, err := remoteFor(command, settings, credential, log)
	if err != nil {
		return nil, nil, err
	}
	if remote == nil {
		guard := guards.New(settings, log)
		return actions.NewSession(guard, credential, log), guard.Close, nil
	}
	remote.Switched = switched
	if err := remote.Join(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return nil, nil, exitError(exitNoBrowser)
	}
	return remote, remote.Close, nil
}

// remoteFor returns the way to the server that a command is to join, or nil if it is to work alone.
func remoteFor(command *cobra.Command, settings *config.Config, credential string, log zerolog.Logger) (*api.Remote, error) {
	slot, attach, isCall := api.ServeSlot(settings.Home), settings.Browser.Attach, credential == trust.Shell
	running := slot.Find()
	remote := &api.Remote{Version: version(), Terms: api.Terms{IsStanding: isCall}}
	remote.OnCard = func() {
		if isCall {
			fmt.Fprintln(os.Stderr, "Waiting for your answer in the side panel.")
		}
	}
	var starts []string
	switch {
	case attach == config.AttachAuto:
		starts = []string{"--attach", attach}
	case running != nil && ((attach == "" && isCall) || (attach != "" && running.Place == api.PlaceOf(attach))):
	case attach == "" && isCall && settings.Browser.KeepMinutes > 0:
		name, err := fingerprint(settings)
		if err != nil {
			return nil, err
		}
		slot, starts = api.KeptSlot(settings.Home, name), []string{"--keep", name, fmt.Sprintf("--headed=%t", settings.Browser.Headed)}
		folder := workspace.Workspace{Root: settings.Workspace.Root}
		if folder.Dir, _ = os.Getwd(); folder.Root != "" {
			folder.Root, _ = filepath.Abs(folder.Root)
		}
		remote.Terms.Grants, remote.Terms.Workspace = settings.Grants, folder
	default:
		return nil, nil
	}
	given := command.Flags().Changed
	if slot == api.ServeSlot(settings.Home) && (given("allow") || given("workspace") || len(config.AllowedByEnvironment()) > 0) {
		log.Warn().Msg("the shared server's grants and workspace stand, so --allow and --workspace are ignored. Put them in the config, or give them to `tabwarden serve`")
	}
	remote.Locate = func() (record *api.Record, token string, err error) {
		if token, err = trust.ClientsIn(settings.Home).Token(credential); err != nil {
			return nil, "", err
		}
		switch record = slot.Find(); {
		case record != nil:
		case starts == nil:
			err = errors.New("the server that this command joined has stopped. Start `tabwarden serve` again")
		default:
			record, err = startServer(slot, settings, starts)
		}
		return record, token, err
	}
	return remote, nil
}

// fingerprint names all that a kept browser can't change from call to call, so that other settings get another one.
func fingerprint(settings *config.Config) (string, error) {
	// Under a key, since the secrets' values are part of it.
	token, err := trust.ClientsIn(settings.Home).Token(trust.Shell)
	fixed := *settings
	fixed.Grants, fixed.Workspace, fixed.Log, fixed.File, fixed.Home = nil, config.Workspace{}, config.Log{}, "", ""
	parts := []any{version(), fixed}
	for _, name := range slices.Sorted(maps.Keys(settings.Secrets)) {
		parts = append(parts, os.Getenv(settings.Secrets[name].Env))
	}
	mac := hmac.New(sha256.New, []byte(token))
	err = errors.Join(err, json.NewEncoder(mac).Encode(parts))
	return fmt.Sprintf("%x", mac.Sum(nil)[:6]), err
}

// startServer starts `tabwarden serve` in the background, where it outlives this command, and waits for its record.
func startServer(slot api.Slot, settings *config.Config, flags []string) (*api.Record, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	home, _ := filepath.Abs(settings.Home)
	if settings.File != "" {
		file, _ := filepath.Abs(settings.File)
		flags = append(slices.Clone(flags), "--config", file)
	}
	if err := os.MkdirAll(filepath.Dir(slot.LogPath()), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(slot.LogPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	server := exec.Command(self, append([]string{"serve"}, flags...)...)
	// One client's grants and folder mustn't become those of all that join later.
	server.Env = append(os.Environ(), "TABWARDEN_HOME="+home, "TABWARDEN_ALLOW=", "TABWARDEN_WORKSPACE_ROOT=")
	server.Dir, server.Stderr = filepath.VolumeName(home)+string(filepath.Separator), log
	cdp.Detach(server)
	if err := server.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{}, 1)
	go func() {
		_ = server.Wait()
		exited <- struct{}{}
	}()
	for poll, overdue := time.Tick(pollInterval), time.After(startLimit); ; {
		select {
		case <-poll:
		case <-exited:
			// Another command may have started one at the same moment.
			if !slot.IsHeld() {
				said, _ := os.ReadFile(slot.LogPath())
				return nil, fmt.Errorf("the server didn't start: %s", strings.TrimPrefix(strings.TrimSpace(string(said)), "tabwarden: "))
			}
		case <-overdue:
			return nil, fmt.Errorf("the server didn't start within %s. Its log is %s", startLimit, slot.LogPath())
		}
		if record := slot.Find(); record != nil {
			return record, nil
		}
	}
}
