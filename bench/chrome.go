package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

const viewportWidth, viewportHeight = 1280, 800

// chrome is how every server's browser is started.
type chrome struct {
	path          string
	width, height int // of the window, which is larger than the viewport
}

func (c chrome) command(ctx context.Context, profile string, more ...string) *exec.Cmd {
	flags := slices.Concat(fixtures.OfflineFlags, []string{
		"--headless", "--no-first-run", "--no-default-browser-check", "--hide-scrollbars", "--mute-audio",
		"--disable-dev-shm-usage", "--disable-breakpad", "--disable-back-forward-cache", "--disable-extensions",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--password-store=basic", "--use-mock-keychain",
		"--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,DeferRendererTasksAfterInput",
		"--user-data-dir=" + profile, fmt.Sprintf("--window-size=%d,%d", c.width, c.height),
	})
	if os.Geteuid() == 0 {
		// Without --test-type, a warning bar comes late and shrinks the viewport.
		flags = append(flags, "--no-sandbox", "--test-type")
	}
	command := exec.CommandContext(ctx, c.path, append(flags, more...)...)
	// Asked politely, Chrome takes its children with it.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 5 * time.Second
	return command
}

// fitChrome finds the window size that leaves the wanted viewport: headless Chrome has toolbars too.
func fitChrome(ctx context.Context, path, profile string, site *site) (chrome, error) {
	c := chrome{path, viewportWidth, viewportHeight}
	_, stop, err := c.start(ctx, profile, site.URL+"/rest")
	if err != nil {
		return c, err
	}
	defer stop()
	report, err := site.awaitReport(ctx)
	c.width += viewportWidth - report.Width
	c.height += viewportHeight - report.Height
	return c, err
}

var listening = regexp.MustCompile(`DevTools listening on ws://127\.0\.0\.1:(\d+)`)

func (c chrome) start(ctx context.Context, profile, url string) (port string, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	command := c.command(ctx, profile, "--remote-debugging-port=0", url)
	stop = func() {
		cancel()
		_ = command.Wait()
	}
	output, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		cancel()
		return "", nil, err
	}
	defer time.AfterFunc(callTimeout, cancel).Stop()
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1], stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("%s opened no debugging port:\n%s", c.path, strings.Join(said, "\n"))
}

func (c chrome) version(ctx context.Context) string {
	output, _ := exec.CommandContext(ctx, c.path, "--version").Output()
	return strings.TrimSpace(string(output))
}
