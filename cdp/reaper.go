package cdp

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/memory"
)

// reaperVariable holds the profile to remove, in the environment of a process that is a reaper.
const reaperVariable = "TABWARDEN_REAP"

// reaper is a second process of this program that outlives even SIGKILL of the first. When its standard
// input closes, it ends the browser and removes the profile.
type reaper struct {
	command *exec.Cmd
	input   io.WriteCloser
}

func startReaper(profile string) (*reaper, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r := &reaper{command: exec.Command(self)}
	r.command.Env = append(os.Environ(), reaperVariable+"="+profile, "GOMAXPROCS=1")
	Detach(r.command)
	if r.input, err = r.command.StdinPipe(); err != nil {
		return nil, err
	}
	return r, r.command.Start()
}

func (r *reaper) watch(browserPID int) {
	_, _ = fmt.Fprintln(r.input, browserPID)
}

func (r *reaper) reapNow() {
	_ = r.input.Close()
	_ = r.command.Wait()
}

// ServeAsReaper does a reaper's job if this process was started as one, and reports whether it was.
// A program that launches browsers calls it first.
func ServeAsReaper() bool {
	profile := os.Getenv(reaperVariable)
	if !strings.HasPrefix(filepath.Base(profile), "tabwarden-") {
		return false
	}
	var browserPID int
	_, _ = fmt.Fscanln(os.Stdin, &browserPID)
	memory.ShedProgram()
	_, _ = io.Copy(io.Discard, os.Stdin)
	if browserPID > 0 {
		killTree(browserPID)
	}
	// Chrome keeps its singleton socket in a folder of its own, and links to it from the profile.
	if socket, err := os.Readlink(filepath.Join(profile, "SingletonSocket")); err == nil {
		for _, leftover := range []string{socket, filepath.Join(filepath.Dir(socket), "SingletonCookie"), filepath.Dir(socket)} {
			_ = os.Remove(leftover)
		}
	}
	// Dying processes may still be writing, and nothing announces that the last has gone.
	retry := time.Tick(8 * time.Millisecond)
	for attempt := 0; attempt < 600 && (os.RemoveAll(profile) != nil || attempt == 0); attempt++ {
		<-retry
	}
	return true
}
