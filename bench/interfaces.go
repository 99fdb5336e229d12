package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

// shared is a `tabwarden serve` on the browser of a stdio server, for the interfaces that need one.
type shared struct {
	ctx            context.Context
	at             places
	env            []string
	address, token string
}

func (s *shared) command(words ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, s.at.tabwarden, append(words, "--config", filepath.Join(s.at.home, "bench.toml"))...)
	command.Env = append([]string{"TABWARDEN_HOME=" + filepath.Join(s.at.home, "shared"), "PATH=" + os.Getenv("PATH")}, s.env...)
	return command
}

func (s *shared) start() (stop func(), err error) {
	serving := s.command("serve", "--attach", s.at.endpoint())
	log, err := serving.StderrPipe()
	if err = cmp.Or(err, serving.Start()); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); lines.Scan() && !strings.Contains(lines.Text(), "connected"); {
		if _, rest, ok := strings.Cut(lines.Text(), "listening on "); ok {
			s.address, _, _ = strings.Cut(rest, ". ")
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	token, err := s.command("clients", "add", "bench").Output()
	s.token = strings.TrimSpace(string(token))
	return func() {
		_ = serving.Process.Signal(syscall.SIGTERM)
		_ = serving.Wait()
	}, err
}

func (s *shared) post(path, body string) ([]byte, error) {
	request, _ := http.NewRequestWithContext(s.ctx, http.MethodPost, s.address+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (s *shared) overHTTP() (*server, error) {
	connection, err := client.NewStreamableHttpClient(s.address+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + s.token}))
	if err != nil {
		return nil, err
	}
	over := &server{client: connection}
	return over, over.initialize(s.ctx)
}

func (s *shared) byCall(moves []move) (times []float64, err error) {
	for _, each := range moves {
		words := []string{"call", each.tool}
		for name, value := range each.arguments {
			text, isText := value.(string)
			if !isText {
				text = compactJSON(value)
			}
			words = append(words, name+"="+text)
		}
		started := time.Now()
		output, err := s.command(words...).CombinedOutput()
		if times = append(times, milliseconds(time.Since(started))); err != nil || !bytes.Contains(output, []byte(each.shows)) {
			return nil, errors.Join(err, fmt.Errorf("%s gave: %s", each.title, output))
		}
	}
	return times, nil
}

func (s *shared) byRun(moves []move) (times []float64, err error) {
	var steps []args
	for _, each := range moves {
		steps = append(steps, maps.Clone(each.arguments))
		steps[len(steps)-1]["do"] = each.tool
	}
	file := filepath.Join(s.at.home, "wide.toml")
	text, err := toml.Marshal(args{"step": steps})
	if err = cmp.Or(err, os.WriteFile(file, text, 0o600)); err != nil {
		return nil, err
	}
	var report struct {
		Files []struct{ Steps []struct{ MS float64 } }
	}
	output, err := s.command("run", file, "--json", "--attach", s.at.endpoint()).Output()
	if err = cmp.Or(err, json.Unmarshal(output, &report)); err != nil {
		return nil, fmt.Errorf("%w: %s", err, abridge(string(output), 2000))
	}
	for _, step := range report.Files[0].Steps {
		times = append(times, step.MS)
	}
	return times, nil
}

// byChat times the panel's agent, from each question to a model that answers at once until the next.
func (s *shared) byChat(moves []move, model *scripted.Server) (times []float64, err error) {
	var session struct{ ID string }
	answer, err := s.post("/api/sessions", "")
	if err = cmp.Or(err, json.Unmarshal(answer, &session)); err != nil {
		return nil, err
	}
	before := len(model.Heard())
	answer, err = s.post("/api/sessions/"+session.ID+"/turn", `{"text":"Go"}`)
	heard := model.Heard()[before:]
	if err != nil || len(heard) != len(moves)+1 {
		return nil, errors.Join(err, fmt.Errorf("the turn gave: %s", abridge(string(answer), 1000)))
	}
	for i, each := range moves {
		if result := heard[i+1].Last().Text; !strings.Contains(result, each.shows) {
			return nil, fmt.Errorf("%s gave: %s", each.title, result)
		}
		times = append(times, milliseconds(heard[i+1].At.Sub(heard[i].At)))
	}
	return times, nil
}

// outsideTests lets a scripted model run until the benchmark ends.
type outsideTests struct{ testing.TB }

func (outsideTests) Helper()        {}
func (outsideTests) Cleanup(func()) {}
func (outsideTests) Errorf(format string, values ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", values...)
}

func (b *bench) acrossInterfaces(ctx context.Context, at places, chromePath string) (tables string, err error) {
	s, err := b.startWide(ctx, at, chromePath, "faces")
	if err != nil {
		return "", err
	}
	defer s.stop()
	var moves []move
	model := scripted.New(outsideTests{}, "openai", func(heard scripted.Heard) scripted.Say {
		if done := heard.Results(); done < len(moves) {
			return scripted.Say{Calls: []scripted.Call{{Name: "browser_" + moves[done].tool, Arguments: moves[done].arguments}}}
		}
		return scripted.Say{Text: "Done."}
	})
	server := &shared{ctx: ctx, at: s.at, env: model.Env()}
	stop, err := server.start()
	if err != nil {
		return "", err
	}
	defer stop()
	overHTTP, err := server.overHTTP()
	if err != nil {
		return "", err
	}
	for _, page := range [][2]string{{"a form", b.widePage("form", 0)}, {"1,000 rows", b.widePage("table", 1000)}} {
		moves = everyTool(page[1])
		figures, err := b.tabulate("ms, on "+page[0], []column{
			{"stdio", b.overStdio(ctx, s, page[1])},
			{"HTTP", b.overStdio(ctx, overHTTP, page[1])},
			{"`call`", func() ([]float64, error) { return server.byCall(moves) }},
			{"`run`", func() ([]float64, error) { return server.byRun(moves) }},
			{"The panel's agent", func() ([]float64, error) { return server.byChat(moves, model) }},
		})
		if tables += figures; err != nil {
			return tables, err
		}
	}
	return tables, nil
}
