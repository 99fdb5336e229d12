package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tabwarden/tabwarden/extension"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/trust"
)

const (
	codeLife = 5 * time.Minute
	// mostApplicants bounds the panels that wait for their code at one time.
	mostApplicants = 8
)

// panels is the server's dealings with side panels. It alone holds the person's consent.
type panels struct {
	server   *server
	consent  *guards.Consent
	file     store.File[trust.Panels]
	identity *trust.Identity
	place    string
	isShut   atomic.Bool

	mu     sync.Mutex
	stored trust.Panels
	// secret lets the extension that was last loaded pair itself, once.
	secret     string
	applicants map[string]*applicant
	connected  []*panel
}

// hello is a panel's first message.
type hello struct{ ID, Name, Key, Nonce string }

// applicant is a panel that shows a code.
type applicant struct {
	hello
	confirmed chan struct{}
}

// busRefusal ends a connection.
type busRefusal struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *busRefusal) Error() string { return r.Message }

func refused(code, message string) *busRefusal {
	return &busRefusal{"refused", code, message}
}

var errRevoked = refused("revoked", "This browser's pairing was revoked.")

func newPanels(s *server, consent *guards.Consent) (*panels, error) {
	p := &panels{server: s, consent: consent, file: trust.PanelsIn(s.settings.Home), place: PlaceOf(s.settings.Browser.Attach), applicants: map[string]*applicant{}}
	err := p.update(func(stored *trust.Panels) (err error) {
		p.identity, err = stored.Identity()
		return err
	})
	for _, name := range p.stored.SwitchedOff {
		// One that this version lacks is left for the version that has it.
		_ = consent.SetCapability(guards.Capability(name), false)
	}
	return p, err
}

// update changes what is stored or, given no change, reads it again. Then it puts that in force.
func (p *panels) update(change func(*trust.Panels) error) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stored trust.Panels
	if change == nil {
		stored, err = p.file.Read()
	} else {
		stored, err = p.file.Update(change)
	}
	if err != nil {
		return err
	}
	for _, before := range p.stored.Paired() {
		if now := stored.Browser(before.ID); now == nil || now.Key == "" {
			p.consent.Revoked(before.Name)
		}
	}
	p.stored = stored
	for _, each := range p.connected {
		if browser := stored.Browser(each.id); browser == nil || browser.Key != each.key {
			each.cut(errRevoked)
		}
	}
	p.consent.SetAccess(stored.Blocker(p.place) == nil && !p.isShut.Load())
	return nil
}

// writeExtension writes the extension out for the browser to load, with a new secret.
func (p *panels) writeExtension() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.secret = rand.Text()
	folder, err := filepath.Abs(filepath.Join(p.server.settings.Home, "extension"))
	if err != nil {
		return "", err
	}
	return folder, extension.Write(folder, extension.Connection{Host: DialHost(p.server.where.Host), Port: p.server.where.Port, ServerKey: p.identity.Key, Secret: p.secret})
}

// prove runs the handshake, and returns the panel's hello once its key is a paired one.
func (p *panels) prove(ctx context.Context, in inbox, address string) (hello, error) {
	brief, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	var claim hello
	if err := in.read(brief, &claim); err != nil {
		return claim, err
	}
	if claim.ID == "" || len(claim.ID) > 64 || len(claim.Nonce) < 16 || len(claim.Nonce) > 64 || strings.Contains(claim.Key+claim.Nonce, "\n") {
		return claim, refused("bad_input", "The first message must be a hello with an id, a key and a nonce.")
	}
	transcript := trust.Transcript{Address: address, PanelKey: claim.Key, ServerKey: p.identity.Key, PanelNonce: claim.Nonce, ServerNonce: rand.Text()}
	signature, err := p.identity.Sign(transcript)
	if err != nil {
		return claim, err
	}
	var proof struct {
		Signature, Handover string
		Pair                bool
	}
	challenge := map[string]string{"type": "challenge", "key": transcript.ServerKey, "nonce": transcript.ServerNonce, "signature": signature}
	if err := errors.Join(in.send(challenge), in.read(brief, &proof)); err != nil {
		return claim, err
	}
	if !transcript.IsSignedByPanel(proof.Signature) {
		return claim, refused("bad_input", "The signature isn't that of the key.")
	}

	p.mu.Lock()
	known := p.stored.Browser(claim.ID)
	isRevoked := known != nil && known.Key == ""
	isHandedOver := proof.Pair && transcript.ShowsSecret(proof.Handover, p.secret)
	if isHandedOver {
		p.secret = ""
	}
	p.mu.Unlock()
	switch {
	case known != nil && known.Key == claim.Key:
		return claim, nil
	case isRevoked && (!proof.Pair || proof.Handover != ""):
		// Only the person's own hand undoes a revocation.
		return claim, errRevoked
	case isHandedOver:
		_, err := p.pair(claim, "")
		return claim, err
	case !proof.Pair || proof.Handover != "":
		return claim, refused("unpaired", "This browser isn't paired with the server.")
	}
	return claim, p.awaitCode(ctx, in, transcript.Code(), claim)
}

func (p *panels) pair(claim hello, chosenName string) (name string, err error) {
	err = p.update(func(stored *trust.Panels) error {
		name = stored.Pair(claim.ID, claim.Key, claim.Name, chosenName).Name
		return nil
	})
	if err == nil {
		p.consent.Note("paired", name)
	}
	return name, err
}

func (p *panels) awaitCode(ctx context.Context, in inbox, code string, claim hello) error {
	waiting := &applicant{claim, make(chan struct{})}
	p.mu.Lock()
	isCrowded := len(p.applicants) >= mostApplicants || p.applicants[code] != nil
	if !isCrowded {
		p.applicants[code] = waiting
	}
	p.mu.Unlock()
	if isCrowded {
		return refused("expired", "Too many browsers are waiting to be paired. Try again in a few minutes.")
	}
	defer p.takeApplicant(code)
	if err := in.send(map[string]string{"type": "confirm"}); err != nil {
		return err
	}
	select {
	case <-waiting.confirmed:
		return nil
	case <-time.After(codeLife):
		return refused("expired", "The code wasn't confirmed in time.")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *panels) takeApplicant(code string) *applicant {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.applicants, code)
	return p.applicants[code]
}

// Confirmation is the person's word that a code is the one which their panel shows.
type Confirmation struct {
	Code string `json:"code"`
	// Name is the browser's: the one that they chose, if any, and in the answer the one that it got.
	Name string `json:"name"`
}

func (p *panels) confirm(r *http.Request) (any, error) {
	var word Confirmation
	if err := json.NewDecoder(r.Body).Decode(&word); err != nil {
		return nil, err
	}
	waiting := p.takeApplicant(strings.NewReplacer("-", "", " ", "", "O", "0").Replace(strings.ToUpper(word.Code)))
	if waiting == nil {
		return nil, errors.New("no panel shows that code. Press Pair in the side panel, and give the code that it then shows within 5 minutes")
	}
	var err error
	if word.Name, err = p.pair(waiting.hello, word.Name); err == nil {
		close(waiting.confirmed)
	}
	return word, err
}

func (p *panels) rememberSwitch(name string, isOn bool) error {
	return p.update(func(stored *trust.Panels) error {
		if stored.SwitchedOff = slices.DeleteFunc(stored.SwitchedOff, func(other string) bool { return other == name }); !isOn {
			stored.SwitchedOff = append(stored.SwitchedOff, name)
		}
		return nil
	})
}
