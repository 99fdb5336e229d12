package guards

import (
	"cmp"
	"slices"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Capability is a group of tools that the config or the panel switches on or off.
type Capability string

// The capabilities that tools have.
const (
	Page        Capability = "page"
	Snapshot    Capability = "snapshot"
	Actions     Capability = "actions"
	Navigation  Capability = "navigation"
	Tabs        Capability = "tabs"
	Diagnostics Capability = "diagnostics"
	Emulation   Capability = "emulate"
	Tracing     Capability = "trace"
	Evaluation  Capability = "evaluate"
	Files       Capability = "files"
	Routines    Capability = "routines"
	Watches     Capability = "watches"
)

var errNoFiles = fault.New(fault.Denied, "a framed page gets none of the person's files.")

var allCapabilities = []Capability{Page, Snapshot, Actions, Navigation, Tabs, Diagnostics, Emulation, Tracing, Evaluation, Files, Routines, Watches}

func configured(on config.Capabilities, isThrowaway bool) map[Capability]bool {
	return map[Capability]bool{
		Page: on.Page, Snapshot: on.Snapshot, Actions: on.Actions, Navigation: on.Navigation, Tabs: on.Tabs,
		Diagnostics: on.Diagnostics, Emulation: *cmp.Or(on.Emulate, &isThrowaway), Tracing: on.Trace, Evaluation: on.Evaluate, Files: on.Files, Routines: on.Routines,
		Watches: on.Watches,
	}
}

// IsOn reports whether the tools of a capability may be used.
func (g *Guard) IsOn(capability Capability) bool {
	return (*g.capabilities.Load())[capability]
}

// CapabilitiesOn lists those that are on.
func (g *Guard) CapabilitiesOn() []Capability {
	return slices.DeleteFunc(slices.Clone(allCapabilities), func(capability Capability) bool { return !g.IsOn(capability) })
}

// Allows says why the tools of a capability may not be used, if they may not.
func (g *Guard) Allows(capability Capability) error {
	switch {
	case g.IsOn(capability):
		return nil
	case g.HasPanel():
		return fault.New(fault.Denied, "the %s capability is off. The person can switch it on in the panel's settings.", capability)
	}
	return fault.New(fault.Denied, "the %s capability is off. The person can set %[1]s = true under [capabilities] in the config.", capability)
}

// Allows is the guard's Allows, for this caller.
func (c *Caller) Allows(capability Capability) error {
	if (capability == Files || capability == Routines || capability == Watches) && c.credential == FramedPage {
		return errNoFiles
	}
	return c.guard.Allows(capability)
}
