// Package guards decides who may do what. Every tool reaches a page through a Handle from here.
package guards

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// Policy is the table of who may do what. It does no I/O.
type Policy struct {
	// Throwaway says that the browser is an empty profile of ours, and not a person's.
	Throwaway bool
	// HasPanel says that the person can be asked, and can lend tabs.
	HasPanel  bool
	Grants    []config.Grant
	NeverRead []origin.Domain
	// ControlPorts are the debugging port and our own. Whoever reaches them is past every guard.
	ControlPorts []origin.Origin
}

// Standing is what a caller has read and been given, as it bears on one tab.
type Standing struct {
	HasReadPublic bool
	// Loopback holds the loopback origins that it read before any public page could have steered it.
	Loopback map[origin.Origin]bool
	// Lent is the origin on which the tab is lent to it, and MayLeave says that the person approved what it is doing there.
	Lent     origin.Origin
	MayLeave bool
	// Approve holds the person's choices of which changes ask.
	Approve map[origin.Origin]string
	// ApproveLent is their choice for a lent tab on any other site.
	ApproveLent string
	// IgnoresGrants leaves the caller only what is lent.
	IgnoresGrants bool
}

// Access is what a caller may do with one document.
type Access struct {
	Origin origin.Origin
	MayAct bool
	// Approve says which changes need the person's word.
	Approve string
	// OpensSensitive says that sign-in and payment pages may be used here.
	OpensSensitive bool
	// TypesSensitive says that any text, and not only a named secret, may go into a password, card or code field.
	TypesSensitive bool

	zone zone
}

// Judge decides on a document, or on a URL before it is requested.
func (p *Policy) Judge(source cdp.Source, standing Standing) (Access, error) {
	site, where, err := p.refuseEverywhere(source)
	if err != nil {
		return Access{}, err
	}
	access := Access{Origin: site, zone: where}
	grant, isGranted := p.grantFor(site)
	if standing.IgnoresGrants {
		grant, isGranted = config.Grant{}, false
	}
	access.MayAct = grant.Allow == config.AllowAct
	if p.Throwaway {
		access.Approve, access.OpensSensitive, access.TypesSensitive = cmp.Or(grant.Approve, config.ApproveNever), true, true
		isOpen := where == public || (where == loopback && (!standing.HasReadPublic || standing.Loopback[site]))
		switch {
		case isOpen:
			access.MayAct = true
		case isGranted:
		case where == loopback:
			return access, notGranted(site, "is on this machine, and this caller has read a public page, which could have steered it there")
		default:
			return access, notGranted(site, "is on a private network")
		}
		return access, nil
	}

	isLent := standing.Lent == site
	switch {
	case isGranted || isLent:
	case p.HasPanel:
		return access, fault.New(fault.Denied, "%s is neither lent in this tab nor granted. Ask the person for it with browser_navigate, or with browser_tabs and the action request.", site)
	default:
		return access, notGranted(site, "isn't granted in this person's browser")
	}
	// A public name that resolves to this machine gains nothing by it.
	isLocal := isGranted && where == loopback && zoneOfName(site) == loopback
	access.OpensSensitive, access.TypesSensitive = isLocal || grant.Sensitive, isLocal
	if !access.MayAct {
		grant.Approve = ""
	}
	if isLent {
		grant.Approve = cmp.Or(grant.Approve, standing.ApproveLent)
	}
	access.MayAct, access.Approve = access.MayAct || isLent, cmp.Or(standing.Approve[site], grant.Approve, config.ApproveEvery)
	kind := sensitiveByAddress(site, source.URL)
	if where == private {
		kind = "intranet"
	}
	if kind != "" && !access.OpensSensitive {
		return access, sensitivePage(site, kind)
	}
	return access, nil
}

// refuseEverywhere applies the rules that no grant lifts.
func (p *Policy) refuseEverywhere(source cdp.Source) (origin.Origin, zone, error) {
	site, err := origin.Of(source.URL)
	if err != nil {
		return site, forbidden, fault.New(fault.Denied, "the address is not a valid URL.")
	}
	if !site.IsWeb() {
		return site, forbidden, fault.New(fault.Denied, "%.30s pages are refused, and no grant changes that. Only http and https are opened; serve local files from a loopback server.", site)
	}
	where := max(zoneOfName(site), zoneOfAddress(source.Address))
	isControl := func(port origin.Origin) bool {
		return port.Port == site.Port && (where != public || port.Host == site.Host)
	}
	switch {
	case where == forbidden:
		err = fault.New(fault.Denied, "%s is a link-local or metadata address, and no grant opens those.", site)
	case slices.ContainsFunc(p.ControlPorts, isControl):
		err = fault.New(fault.Denied, "%s is the browser's debugging port or tabwarden's own, and no grant opens those.", site)
	case slices.ContainsFunc(p.NeverRead, func(domain origin.Domain) bool { return site.Under(string(domain)) }):
		err = fault.New(fault.Denied, "%s is under guard.never_read in the config, which beats every grant.", site)
	}
	return site, where, err
}

// grantFor returns the most specific grant that covers an origin. Of equals, one to act wins, then the first.
func (p *Policy) grantFor(site origin.Origin) (best config.Grant, found bool) {
	bestRank := -1
	for _, grant := range p.Grants {
		rank := 2 * grant.Origin.Specificity()
		if grant.Allow == config.AllowAct {
			rank++
		}
		if grant.Origin.Matches(site) && rank > bestRank {
			best, bestRank = grant, rank
		}
	}
	return best, bestRank >= 0
}

// MayLend decides, by its address, whether a page may be lent.
func (p *Policy) MayLend(url string) (origin.Origin, error) {
	site, _ := origin.Of(url)
	_, err := p.Judge(cdp.Source{URL: url}, Standing{Lent: site})
	return site, err
}

// MayFetch decides on a request that tabwarden makes itself, for a file that the person asked for by the first URL.
// Neither a public name nor a redirect from one leads to this machine.
func (p *Policy) MayFetch(first string, source cdp.Source) error {
	asked, _ := origin.Of(first)
	site, _ := origin.Of(source.URL)
	access, err := p.Judge(source, Standing{Lent: site})
	if err == nil && access.zone != public && access.zone != zoneOfName(asked) {
		return fault.New(fault.Denied, "%s leads to this machine or a private network, and no file is fetched from there under a public name. Save the file and attach that.", asked)
	}
	return err
}

// MayNavigate decides on a document request before it is sent.
func (p *Policy) MayNavigate(navigation cdp.Navigation, standing Standing) error {
	if !p.Throwaway && !navigation.ByAgent {
		// A person goes where they like, and their pages embed what they like. We only won't read it.
		return nil
	}
	source := cdp.Source{URL: navigation.URL}
	_, err := p.Judge(source, standing)
	if err == nil || !standing.Lent.IsWeb() {
		return err
	}
	// These go through and pause the lease, so that the person can sign in or look before they hand the tab back.
	site, where, err := p.refuseEverywhere(source)
	switch {
	case err != nil:
		return err
	case where == private:
		return sensitivePage(site, "intranet")
	case standing.MayLeave || site == standing.Lent || sensitiveByAddress(site, source.URL) == signIn:
		return nil
	}
	return fault.New(fault.Denied, "that led to %s, and leaving the lent site needs the person's approval. Ask for it with browser_navigate.", site)
}

func notGranted(site origin.Origin, reason string) error {
	return fault.New(fault.Denied, "%s %s. To permit it, the person starts tabwarden with --allow %[1]s or adds a [[grant]] to the config.", site, reason)
}

func sensitivePage(site origin.Origin, kind string) error {
	return fault.New(fault.Sensitive, "this is a sensitive page (%s) of %s, which the person should handle: ask them to sign in or deal with it, and go on from an ordinary page. To permit it instead, they add %s.", kind, site, grantText(site, "sensitive = true"))
}

func grantText(site origin.Origin, settings string) string {
	return fmt.Sprintf("a [[grant]] with origin = %q, %s to the config", site, settings)
}
