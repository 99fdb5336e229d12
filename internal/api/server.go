// Package api is the shared server and the way to join it: HTTP routes for clients, and the side panel's bus.
package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/agent"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/internal/watch"
)

// server holds one browser for all who join it.
type server struct {
	settings *config.Config
	where    config.Server
	version  string
	log      zerolog.Logger
	guard    *guards.Guard
	// panels, agent and watches are nil in a server that only keeps a throwaway browser.
	panels     *panels
	agent      *agent.Agent
	watches    *watch.Service
	ownerToken string
	// life ends when the server is to stop.
	life context.Context
	stop context.CancelFunc
	// joined, if set, hears of each command that joins or leaves.
	joined func(change int)

	load load

	mu      sync.Mutex
	clients map[string]*client
}

// Serve runs the shared server on a person's browser until the context ends, or it is told to stop.
func Serve(ctx context.Context, settings *config.Config, version string, log zerolog.Logger) error {
	s := &server{settings: settings, where: settings.Server, version: version, log: log}
	return s.run(ctx, ServeSlot(settings.Home), func() (err error) {
		var consent *guards.Consent
		if s.guard, consent, err = guards.NewAttended(settings, log); err == nil {
			s.watches = watch.NewService(consent, settings, log)
			s.panels, err = newPanels(s, consent)
		}
		if err == nil {
			s.agent, err = agent.New(s.life, s.guard, settings, log)
		}
		if err == nil {
			s.panels.apply(s.agent.Preferences.Current())
			s.settleChatOwners()
		}
		return err
	})
}

// Keep holds a throwaway browser for `tabwarden call`, until no call has come for a while.
func Keep(ctx context.Context, settings *config.Config, name, version string, log zerolog.Logger) error {
	s := &server{settings: settings, where: config.Server{Host: "127.0.0.1"}, version: version, log: log}
	return s.run(ctx, KeptSlot(settings.Home, name), func() error {
		s.guard = guards.New(settings, log)
		var mu sync.Mutex
		// The command that started us has yet to join.
		calls, idle := 0, time.AfterFunc(time.Minute, s.stop)
		s.joined = func(change int) {
			mu.Lock()
			defer mu.Unlock()
			if calls += change; calls == 0 {
				idle.Reset(config.Span(settings.Browser.KeepMinutes, time.Minute))
			} else {
				idle.Stop()
			}
		}
		return nil
	})
}

func (s *server) run(ctx context.Context, slot Slot, prepare func() error) error {
	s.life, s.stop = context.WithCancel(ctx)
	defer s.stop()
	release, err := slot.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	listener, err := Listen(s.where)
	if err != nil {
		return err
	}
	defer listener.Close()
	s.where.Port, s.ownerToken, s.clients = listener.Addr().(*net.TCPAddr).Port, rand.Text(), map[string]*client{}
	if err := prepare(); err != nil {
		return err
	}
	defer s.guard.Close()
	s.guard.Shield("http://" + s.address())
	if _, err := trust.ClientsIn(s.settings.Home).Token(trust.Shell); err != nil {
		return err
	}
	if err := s.loadClients(); err != nil {
		return err
	}
	web := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: largestHeaders, BaseContext: func(net.Listener) context.Context { return s.life }}
	defer web.Close()
	go func() { _ = web.Serve(listener) }()
	if s.panels != nil {
		s.log.Info().Msgf("listening on http://%s. The side panel opens from tabwarden's button under the browser's Extensions menu", listener.Addr())
		defer s.agent.Close()
		defer s.panels.consent.Leave()
		if err := s.panels.consent.Connect(s.life, s.panels.writeExtension); err != nil {
			return err
		}
		go s.announceSwitches()
		// A check that is under way closes its tab before the browser is let go.
		var checking sync.WaitGroup
		defer checking.Wait()
		defer s.stop()
		checking.Go(func() { s.watches.Run(s.life) })
	}
	record := Record{Program: s.version, PID: os.Getpid(), Address: s.address(), Place: PlaceOf(s.settings.Browser.Attach), OwnerToken: s.ownerToken}
	if err := slot.record().Write(record); err != nil {
		return err
	}
	<-s.life.Done()
	// Whoever comes now should start another server, and not join this one.
	return os.Remove(string(slot.record()))
}

// DialHost returns the host at which a program on this machine reaches a server that listens on another.
func DialHost(listensOn string) string {
	if address, err := netip.ParseAddr(listensOn); listensOn == "" || (err == nil && address.IsUnspecified()) {
		return "127.0.0.1"
	}
	return listensOn
}

func (s *server) address() string {
	return net.JoinHostPort(DialHost(s.where.Host), strconv.Itoa(s.where.Port))
}

// Listen opens the server's port. One that is in use is reported, and left to its owner.
func Listen(where config.Server) (net.Listener, error) {
	address := net.JoinHostPort(where.Host, strconv.Itoa(where.Port))
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another program is listening on %s. End it, or choose another port with server.port in the config or TABWARDEN_SERVER_PORT", address)
	} else if err != nil {
		return nil, fmt.Errorf("can't listen on %s (%w). Check server.host and server.port", address, err)
	}
	return listener, nil
}

// PlaceOf names the Chrome that an attach setting means. The rest of an endpoint may hold a provider's token.
func PlaceOf(attach string) string {
	if endpoint, err := url.Parse(attach); err == nil && endpoint.Host != "" {
		return strings.Replace(endpoint.Host, "localhost:", "127.0.0.1:", 1)
	}
	return cmp.Or(attach, "profile")
}
