package cdp

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var launchFlags = []string{"--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check"}

// throwawayFlags keep a browser quiet and its background tabs awake. A person's keeps its updates and its keychain.
var throwawayFlags = []string{
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
	"--disable-default-apps",
	"--disable-breakpad",
	"--disable-dev-shm-usage",
	"--disable-search-engine-choice-screen",
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-back-forward-cache",
	"--password-store=basic",
	"--use-mock-keychain",
}

const disableFeaturesFlag = "--disable-features="

// disabledFeatures call home, draw over the page, or start renderers that nobody looks at.
var disabledFeatures = []string{
	"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication", "HttpsUpgrades",
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI",
	// It holds a page's tasks back until the next frame, which makes each step of a batch wait for one.
	"DeferRendererTasksAfterInput",
}

// process is a browser that we launched.
type process struct {
	command *exec.Cmd
	profile string
	// reaper is nil for a lasting profile, whose browser quits by itself when its pipe closes.
	reaper *reaper
	output tailBuffer
	exited chan struct{}
}

func launch(options Options) (*process, chromedp.Transport, error) {
	executable, err := Find(options.Path)
	if err != nil {
		return nil, nil, err
	}
	p := &process{exited: make(chan struct{}), profile: options.Profile}
	if p.profile == "" {
		if p.profile, err = os.MkdirTemp("", "tabwarden-"); err != nil {
			return nil, nil, fault.New(fault.BrowserGone, "can't make a profile for the browser (%v). Point TMPDIR at a writable folder.", err)
		}
		if p.reaper, err = startReaper(p.profile); err != nil {
			return nil, nil, errors.Join(err, os.Remove(p.profile))
		}
	}
	transport, err := p.start(executable, flagsFor(options, p.profile))
	if err != nil {
		if p.reaper != nil {
			p.reaper.reapNow()
		}
		return nil, nil, fault.New(fault.BrowserGone, "can't start %s (%v). Check browser.path.", executable, err)
	}
	return p, transport, nil
}

func flagsFor(options Options, profile string) []string {
	flags := append(slices.Clone(launchFlags), "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		// Chrome refuses to start as root otherwise.
		flags = append(flags, "--no-sandbox")
	}
	if options.Profile != "" {
		return append(flags, options.Args...)
	}
	flags = append(flags, throwawayFlags...)
	if !options.Headed {
		flags = append(flags, "--headless", "--mute-audio", "--hide-scrollbars", fmt.Sprintf("--window-size=%d,%d", viewportWidth, viewportHeight))
	}
	// Chrome heeds only the last of a repeated flag.
	features := slices.Clone(disabledFeatures)
	for _, flag := range options.Args {
		if more, ok := strings.CutPrefix(flag, disableFeaturesFlag); ok {
			features = append(features, more)
		} else {
			flags = append(flags, flag)
		}
	}
	if flags = append(flags, disableFeaturesFlag+strings.Join(features, ",")); options.UsesSpaces {
		return append(flags, "--no-startup-window")
	}
	return append(flags, BlankURL)
}

func (p *process) start(executable string, flags []string) (chromedp.Transport, error) {
	commandsIn, commandsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer commandsIn.Close()
	repliesIn, repliesOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commandsOut.Close())
	}
	defer repliesOut.Close()
	transport := chromedp.NewPipeConn(repliesIn, commandsOut)

	p.command = exec.Command(executable, flags...)
	p.command.Stdout, p.command.Stderr = &p.output, &p.output
	p.command.WaitDelay = 200 * time.Millisecond
	Detach(p.command)
	passPipes(p.command, commandsIn, repliesOut)
	if err := p.command.Start(); err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	if p.reaper != nil {
		p.reaper.watch(p.command.Process.Pid)
	}
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	return transport, nil
}

// stop ends the browser, and removes a throwaway profile.
func (p *process) stop() {
	if p.reaper != nil {
		p.reaper.reapNow()
	} else if !p.awaitExit(answerTimeout) {
		killTree(p.command.Process.Pid)
	}
	<-p.exited
}

// lastWords is the time that a failing browser gets to say why.
const lastWords = 2 * time.Second

func (p *process) awaitExit(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

func (p *process) downloadFolder() string {
	return filepath.Join(p.profile, "downloads")
}

// launchRemedies pair what Chrome prints with what to do about it.
var launchRemedies = []struct{ symptom, remedy string }{
	{`(?i)sandbox|namespace`, `Chrome has no usable sandbox here, as in most containers. Allow user namespaces (for Docker, a seccomp profile that permits them), or, if the container is isolation enough, set args = ["--no-sandbox"] under [browser].`},
	{`(?i)X server|\$DISPLAY|wayland`, "There is no display. Set DISPLAY, or use a headless browser: mcp or call without --headed."},
	{`(?i)existing browser session|SingletonLock|profile appears to be in use`, "Another Chrome has this profile open. Quit that one first."},
	{`shared libraries`, "Install the missing library, or the distribution's chromium package, which brings them all."},
	{``, "Check browser.path and browser.args, and that this browser starts from a terminal."},
}

// failure explains a browser that never answered, in its own words.
func (p *process) failure() error {
	ending := "didn't answer"
	if p.awaitExit(lastWords) {
		ending = "stopped as it started (" + p.command.ProcessState.String() + ")"
	}
	noise := regexp.MustCompile(`dbus|^#\d|^ *(r\w+|[a-z]{2,3}): [0-9a-f]{16}|^\s*$|crashpad`)
	lines := slices.DeleteFunc(strings.Split(p.output.String(), "\n"), noise.MatchString)
	said := strings.Join(lines[max(0, len(lines)-8):], "\n")
	index := slices.IndexFunc(launchRemedies, func(known struct{ symptom, remedy string }) bool {
		return regexp.MustCompile(known.symptom).MatchString(said)
	})
	if said != "" {
		said = "\nIt printed:\n" + said
	}
	return fault.New(fault.BrowserGone, "%s %s. %s%s", p.command.Path, ending, launchRemedies[index].remedy, said)
}

// tailBuffer keeps the end of what is written to it.
type tailBuffer struct {
	mu   sync.Mutex
	tail []byte
}

func (b *tailBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tail = append(b.tail, data...)
	b.tail = b.tail[max(0, len(b.tail)-8192):]
	return len(data), nil
}

func (b *tailBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.tail)
}
