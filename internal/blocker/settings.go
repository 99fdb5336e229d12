package blocker

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

const (
	longestSelector = 200
	mostHidden      = 100
	mostDomains     = 5000
)

// Tiers are the groups of lists that are switched together.
var Tiers = []string{"ads", "trackers", "cookies"}

// Settings are the person's choices. The zero value is the default.
type Settings struct {
	IsOff bool `json:"off"`
	// AllTabs extends the blocker from the tabs that tabwarden drives to all of the browser's.
	AllTabs bool `json:"allTabs"`
	// Tiers holds those that the person has switched.
	Tiers map[string]bool `json:"tiers"`
	// Paused and Blocked are domains, which take in their subdomains.
	Paused  []string `json:"paused"`
	Blocked []string `json:"blocked"`
	// Hidden holds the selectors that the person picked on each site, oldest first.
	Hidden map[string][]string `json:"hidden"`
	Lists  []List              `json:"lists"`
}

// IsOn reports whether a tier's lists are used.
func (s *Settings) IsOn(tier string) bool {
	isOn, isChosen := s.Tiers[tier]
	return isOn || (!isChosen && tier != "cookies")
}

// Choice is one change to the settings, as the panel and the command line give it.
type Choice struct {
	// Of is blocker, all-tabs, tier, pause or block, which take On; or undo or clear, for hidden elements.
	Of string
	// Name is the tier, the site or the domain.
	Name string
	On   bool
}

// Apply makes a change.
func (s *Settings) Apply(choice Choice) error {
	switch choice.Of {
	case "blocker":
		s.IsOff = !choice.On
	case "all-tabs":
		s.AllTabs = choice.On
	case "tier":
		if s.Tiers == nil {
			s.Tiers = map[string]bool{}
		}
		s.Tiers[choice.Name] = choice.On
		return checkTier(choice.Name)
	case "pause":
		return setMember(&s.Paused, choice)
	case "block":
		return setMember(&s.Blocked, choice)
	case "undo", "clear":
		site, err := SiteOf(choice.Name)
		hidden := s.Hidden[site]
		if len(hidden) == 0 {
			return cmp.Or(err, error(fault.New(fault.NotFound, "no element is blocked on %s.", site)))
		}
		if s.Hidden[site] = hidden[:len(hidden)-1]; choice.Of == "clear" || len(hidden) == 1 {
			delete(s.Hidden, site)
		}
	default:
		return fault.New(fault.BadInput, "the blocker has no setting %.40q.", choice.Of)
	}
	return nil
}

func checkTier(tier string) error {
	if !slices.Contains(Tiers, tier) {
		return fault.New(fault.BadInput, "there is no tier %.40q. %s", tier, suggest.Hint(tier, Tiers))
	}
	return nil
}

func setMember(domains *[]string, choice Choice) error {
	domain, err := SiteOf(choice.Name)
	switch i := slices.Index(*domains, domain); {
	case err != nil:
		return err
	case !choice.On && i < 0:
		return fault.New(fault.NotFound, "%s isn't on that list.", domain)
	case !choice.On:
		*domains = slices.Delete(*domains, i, i+1)
	case i < 0 && len(*domains) >= mostDomains:
		return fault.New(fault.TooLarge, "that list holds %d domains at most. Put more into a file for `tabwarden filters add`.", mostDomains)
	case i < 0:
		*domains = append(*domains, domain)
		slices.Sort(*domains)
	}
	return nil
}

// SiteOf returns the domain that a person means by a name or an address.
func SiteOf(text string) (string, error) {
	address := strings.TrimPrefix(strings.TrimSpace(text), "*.")
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	site, _ := origin.Of(address)
	if _, isAddress := site.Address(); !isAddress && !isHostName(site.Host) {
		return "", fault.New(fault.BadInput, "%.60q is no domain. Write one such as example.com.", text)
	}
	if rest, ok := strings.CutPrefix(site.Host, "www."); ok && strings.Contains(rest, ".") {
		return rest, nil
	}
	return site.Host, nil
}

// Hide blocks an element on a site. The selector has room for tags, ids, classes and places, and so for no text.
func (s *Settings) Hide(site, selector string) error {
	const step = `[a-z][a-z0-9-]*([#.][A-Za-z_][\w-]*)*(:nth-of-type\(\d+\))?`
	if isPlain, _ := regexp.MatchString(`^`+step+`( > `+step+`)*$`, selector); !isPlain || len(selector) > longestSelector {
		return fault.New(fault.BadInput, "that element has no short selector of its own. Pick the box around it.")
	}
	if len(s.Hidden[site]) >= mostHidden {
		return fault.New(fault.TooLarge, "%d elements are blocked on %s, which is the most. Clear those first.", mostHidden, site)
	}
	if s.Hidden == nil {
		s.Hidden = map[string][]string{}
	}
	s.Hidden[site] = append(slices.DeleteFunc(s.Hidden[site], func(other string) bool { return other == selector }), selector)
	return nil
}
