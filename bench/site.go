package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"text/template"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

//go:embed testdata/*.html
var pageFiles embed.FS

var pages = template.Must(template.ParseFS(pageFiles, "testdata/*.html"))

const (
	smallPage = "/docs/library/getpass.html"
	largePage = "/docs/library/stdtypes.html"
	hugePage  = "/docs/genindex-all.html"

	orderLatency = 50 * time.Millisecond
)

// site serves every page, and witnesses what the browser did. Trials use it one at a time.
type site struct {
	*httptest.Server
	docs    string
	reports chan pageReport

	mu     sync.Mutex
	code   string
	orders []url.Values
}

// pageReport is what the rest page sends.
type pageReport struct {
	Width, Height int
	Stored        map[string]string
}

type pageData struct {
	Code   string
	Reveal bool
}

func startSite() (*site, error) {
	docs, err := fixtures.PythonDocs()
	if err != nil {
		return nil, err
	}
	widgets, err := fixtures.Widgets()
	if err != nil {
		return nil, err
	}
	s := &site{docs: docs, reports: make(chan pageReport, 1)}
	mux := http.NewServeMux()
	mux.Handle("/docs/", http.StripPrefix("/docs", http.FileServer(http.Dir(docs))))
	mux.Handle("/todo/", http.StripPrefix("/todo", http.FileServer(http.Dir(filepath.Join(widgets, "todomvc", "examples", "vanillajs")))))
	mux.HandleFunc("/docs/library/reveal", s.serveLargeWithReveal)
	mux.HandleFunc("/form", s.page("form.html", false))
	mux.HandleFunc("/reveal", s.page("form.html", true))
	mux.Handle("/broken/", fixtures.BrokenPage())
	mux.HandleFunc("/wide", s.page("wide.html", false))
	mux.HandleFunc("/busy", s.page("busy.html", false))
	mux.HandleFunc("/flood", s.page("flood.html", false))
	mux.HandleFunc("/part/", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/javascript") })
	mux.HandleFunc("/rest", s.page("rest.html", false))
	mux.HandleFunc("POST /order", s.takeOrder)
	mux.HandleFunc("POST /report", s.takeReport)
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) {
		ms, _ := strconv.Atoi(r.FormValue("ms"))
		time.Sleep(time.Duration(ms) * time.Millisecond)
	})
	// A 404 would cost tokens only in the servers that report it.
	for _, path := range []string{"/favicon.ico", "/todo/learn.json"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	}
	s.Server = httptest.NewServer(mux)
	return s, nil
}

// begin forgets the last trial, and returns a code that only acting on the next page can bring to light.
func (s *site) begin() string {
	select {
	case <-s.reports:
	default:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.code, s.orders = strconv.Itoa(100000+rand.IntN(900000)), nil
	return s.code
}

func (s *site) state() (code string, orders []url.Values) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.code, s.orders
}

func (s *site) page(name string, reveal bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		code, _ := s.state()
		w.Header().Set("Content-Type", "text/html")
		_ = pages.ExecuteTemplate(w, name, pageData{code, reveal})
	}
}

func (s *site) serveLargeWithReveal(w http.ResponseWriter, r *http.Request) {
	page, err := os.ReadFile(filepath.Join(s.docs, "library", "stdtypes.html"))
	title := bytes.Index(page, []byte("<h1>"))
	if title < 0 {
		http.Error(w, fmt.Sprint("no title in the large page: ", err), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	_, _ = w.Write(page[:title])
	s.page("reveal.html", true)(w, r)
	_, _ = w.Write(page[title:])
}

func (s *site) takeOrder(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	s.mu.Lock()
	s.orders = append(s.orders, r.PostForm)
	code := s.code
	s.mu.Unlock()
	time.Sleep(orderLatency)
	_, _ = fmt.Fprintf(w, "%s: %s", confirmation, code)
}

func (s *site) takeReport(_ http.ResponseWriter, r *http.Request) {
	var report pageReport
	if json.NewDecoder(r.Body).Decode(&report) == nil {
		select {
		case s.reports <- report:
		default:
		}
	}
}

func (s *site) awaitReport(ctx context.Context) (pageReport, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	select {
	case report := <-s.reports:
		return report, nil
	case <-ctx.Done():
		return pageReport{}, fmt.Errorf("the rest page never reported: %w", ctx.Err())
	}
}
