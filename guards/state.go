package guards

import (
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
)

// State is all that the panel shows of a guard. docs/api.md explains each field.
type State struct {
	Chrome       Chrome        `json:"chrome"`
	LeaseMS      int64         `json:"leaseMs"`
	Callers      []CallerState `json:"callers"`
	Leases       []LeaseState  `json:"leases"`
	Cards        []Card        `json:"cards"`
	Capabilities []Switch      `json:"capabilities"`
	Activity     []Entry       `json:"activity"`
}

// CallerState is a caller that can be lent a tab.
type CallerState struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Credential string `json:"credential"`
}

// LeaseState is a lease.
type LeaseState struct {
	ID      string   `json:"id"`
	Caller  string   `json:"caller"`
	Origin  string   `json:"origin"`
	State   string   `json:"state"`
	Reason  string   `json:"reason"`
	EndsAt  int64    `json:"endsAt"`
	Approve string   `json:"approve"`
	Tab     PanelTab `json:"tab"`
}

// Switch is a capability and how it stands.
type Switch struct {
	Name Capability `json:"name"`
	On   bool       `json:"on"`
}

// State returns how things stand, and a channel that is closed once that has changed.
func (p *Consent) State() (State, <-chan struct{}) {
	g, d := p.guard, p.guard.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	state := State{
		Chrome: d.chrome, LeaseMS: g.leaseLength().Milliseconds(),
		Callers: []CallerState{}, Leases: []LeaseState{}, Cards: []Card{}, Activity: append([]Entry{}, d.activity...),
	}
	// The panel offers the first, and the latest to connect is the likeliest.
	for _, c := range slices.Backward(d.callers) {
		state.Callers = append(state.Callers, CallerState{c.id, c.name, c.credential})
	}
	for _, l := range slices.DeleteFunc(slices.Clone(d.leases), func(l *lease) bool { return l.state == onTrial }) {
		site := l.site.String()
		standing := d.choices(l.caller)
		standing.Lent = l.site
		access, _ := g.policy.Load().Judge(cdp.Source{URL: site}, standing)
		state.Leases = append(state.Leases, LeaseState{l.id, l.caller.id, site, l.state, l.reason, l.ends.UnixMilli(), access.Approve, l.tab})
	}
	for _, k := range d.cards {
		state.Cards = append(state.Cards, k.Card)
	}
	for _, capability := range allCapabilities {
		state.Capabilities = append(state.Capabilities, Switch{capability, g.IsOn(capability)})
	}
	return state, d.changed
}

// OpenCard is a card in the log's words.
type OpenCard struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Caller   string `json:"caller"`
	OpenedAt int64  `json:"openedAt"`
	Summary  string `json:"summary"`
}

// OpenCards lists the cards of a credential's callers. The panel's credential gets all.
func (g *Guard) OpenCards(credential string) []OpenCard {
	d := g.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	cards := []OpenCard{}
	for _, k := range d.cards {
		if credential == PanelChat || k.caller.credential == credential {
			cards = append(cards, OpenCard{k.ID, k.Kind, k.Caller, k.OpenedAt, k.summary()})
		}
	}
	return cards
}

// Status says whether the browser and a panel are connected, and returns a channel that is closed at the next change
// to those or to the capabilities.
func (g *Guard) Status() (chrome Chrome, hasPanel bool, changed <-chan struct{}) {
	d := g.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.chrome, d.panels > 0, d.changed
}
