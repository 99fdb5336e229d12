// Package config reads the settings: defaults, then the file, then the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// Config holds every setting. An `enum` tag lists the values that a key takes, and `required` marks a
// key that its table must have.
type Config struct {
	Browser      Browser           `toml:"browser"`
	Grants       []Grant           `toml:"grant"`
	Sites        []Site            `toml:"site"`
	Guard        Guard             `toml:"guard"`
	Capabilities Capabilities      `toml:"capabilities"`
	Workspace    Workspace         `toml:"workspace"`
	Budget       Budget            `toml:"budget"`
	Server       Server            `toml:"server"`
	Panel        Panel             `toml:"panel"`
	Chat         Chat              `toml:"chat"`
	Watches      Watches           `toml:"watches"`
	Clips        Clips             `toml:"clips"`
	Handoffs     []Handoff         `toml:"handoff"`
	Log          Log               `toml:"log"`
	Secrets      map[string]Secret `toml:"secrets"`

	// File is the file that was read, if any.
	File string `toml:"-"`
	// Home is the data directory.
	Home string `toml:"-"`
}

// Browser says which browser to use.
type Browser struct {
	Path   string   `toml:"path"`
	Attach string   `toml:"attach"`
	Headed bool     `toml:"headed"`
	Args   []string `toml:"args"`
	// KeepMinutes is how long the call command's throwaway browser outlasts a call.
	KeepMinutes float64 `toml:"keep_minutes"`
}

// AttachAuto is the browser.attach that means the person's everyday browser.
const AttachAuto = "auto"

// Panel says how long leases last, how long a call waits for a card, and which chat page is framed, if any.
type Panel struct {
	LeaseMinutes   float64 `toml:"lease_minutes"`
	PendingSeconds float64 `toml:"pending_seconds"`
	FrameURL       string  `toml:"frame_url"`
}

// Chat holds the settings of the panel's agent.
type Chat struct {
	// Provider and Model are chosen for the person if they are empty.
	Provider string `toml:"provider"`
	Model    string `toml:"model"`
	MaxSteps int    `toml:"max_steps"`
	// ContextTokens bounds a request. Zero leaves that to the provider's adapter.
	ContextTokens int `toml:"context_tokens"`
	// TranscriptionURL is the base URL of a server that has OpenAI's audio/transcriptions route.
	TranscriptionURL    string `toml:"transcription_url"`
	TranscriptionModel  string `toml:"transcription_model"`
	TranscriptionKeyEnv string `toml:"transcription_key_env"`
}

// Watches paces the checks of watches, and says where alerts go besides the desktop and the panel.
type Watches struct {
	ShortestMinutes float64  `toml:"shortest_minutes"`
	ConfirmSeconds  float64  `toml:"confirm_seconds"`
	SpacingSeconds  float64  `toml:"spacing_seconds"`
	PatienceSeconds float64  `toml:"patience_seconds"`
	Webhook         *Webhook `toml:"webhook"`
}

// Clips says where projects are kept. Empty is a folder in the data directory.
type Clips struct {
	Root string `toml:"root"`
}

// Handoff is a device that is reached through a webhook.
type Handoff struct {
	Name    string  `toml:"name" required:"true"`
	Webhook Webhook `toml:"webhook" required:"true"`
}

// Webhook is an address that takes a POST of JSON, and the named secret that is its bearer token, if it needs one.
type Webhook struct {
	URL    string `toml:"url" required:"true"`
	Secret string `toml:"secret"`
}

// KeyVariables are the environment variables that hold the providers' keys.
var KeyVariables = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"}

// Providers names the providers of models, in the order in which one is chosen.
var Providers = []string{"anthropic", "openai", "gemini", "ollama"}

// Span returns a number of some unit as a duration.
func Span(count float64, unit time.Duration) time.Duration {
	return time.Duration(count * float64(unit))
}

// The values of a grant's allow and approve keys.
const (
	AllowRead            = "read"
	AllowAct             = "act"
	ApproveEvery         = "every"
	ApproveConsequential = "consequential"
	ApproveNever         = "never"
)

// Grant is a standing permission.
type Grant struct {
	Origin    origin.Pattern `toml:"origin" required:"true"`
	Allow     string         `toml:"allow" enum:"read,act"`
	Approve   string         `toml:"approve" enum:"every,consequential,never"`
	Sensitive bool           `toml:"sensitive"`
}

func (g Grant) String() string {
	text := g.Origin.Text() + ": " + cmp.Or(g.Allow, AllowRead) + ", approve " + cmp.Or(g.Approve, ApproveEvery)
	if g.Sensitive {
		text += ", sensitive pages too"
	}
	return text
}

// Site says how to connect to one origin.
type Site struct {
	Origin           origin.Pattern `toml:"origin" required:"true"`
	AcceptSelfSigned bool           `toml:"accept_self_signed"`
	BasicAuth        *BasicAuth     `toml:"basic_auth"`
	// Headers maps a header to the named secret that is its value.
	Headers map[string]string `toml:"headers"`
}

// BasicAuth is a user name, and the named secret that is its password.
type BasicAuth struct {
	User   string `toml:"user" required:"true"`
	Secret string `toml:"secret" required:"true"`
}

// Guard holds the limits that beat every grant.
type Guard struct {
	NeverRead []origin.Domain `toml:"never_read"`
}

// Capabilities switches groups of tools on and off.
type Capabilities struct {
	Page        bool `toml:"page"`
	Snapshot    bool `toml:"snapshot"`
	Actions     bool `toml:"actions"`
	Navigation  bool `toml:"navigation"`
	Diagnostics bool `toml:"diagnostics"`
	Tabs        bool `toml:"tabs"`
	Evaluate    bool `toml:"evaluate"`
	Files       bool `toml:"files"`
	Trace       bool `toml:"trace"`
	Routines    bool `toml:"routines"`
	Watches     bool `toml:"watches"`
	// Emulate, when unset, is on in a throwaway browser only.
	Emulate *bool `toml:"emulate"`
}

// Workspace is the only folder that uploads and downloads touch.
type Workspace struct {
	Root string `toml:"root"`
}

// Budget holds limits that a page may not pass. Zero is no limit.
type Budget struct {
	TTFB       float64 `toml:"ttfb_ms"`
	FCP        float64 `toml:"fcp_ms"`
	LCP        float64 `toml:"lcp_ms"`
	CLS        float64 `toml:"cls"`
	INP        float64 `toml:"inp_ms"`
	Requests   int     `toml:"requests"`
	TransferKB int     `toml:"transfer_kb"`
}

// Server is tabwarden's own address, which no page tool may open.
type Server struct {
	Host        string `toml:"host"`
	Port        int    `toml:"port"`
	UnsafeBind  bool   `toml:"unsafe_bind"`
	Persistence string `toml:"persistence" enum:"file,memory"`
}

// Log sets how much goes to stderr.
type Log struct {
	Level string `toml:"level" enum:"quiet,normal,verbose"`
}

// Secret names an environment variable, and the origins that its value may go to.
type Secret struct {
	Env     string           `toml:"env" required:"true"`
	Origins []origin.Pattern `toml:"origins" required:"true"`
}

// Default returns the settings that hold when nothing is configured.
func Default() *Config {
	return &Config{
		Browser:      Browser{KeepMinutes: 10},
		Panel:        Panel{LeaseMinutes: 15, PendingSeconds: 45},
		Capabilities: Capabilities{Page: true, Snapshot: true, Actions: true, Navigation: true, Diagnostics: true, Tabs: true},
		Server:       Server{Host: "127.0.0.1", Port: 7878, Persistence: "file"},
		Chat:         Chat{MaxSteps: 30, TranscriptionModel: "whisper-1"},
		Watches:      Watches{ShortestMinutes: 5, ConfirmSeconds: 60, SpacingSeconds: 20, PatienceSeconds: 10},
		Log:          Log{Level: "normal"},
	}
}

// Home returns the data directory.
func Home() (string, error) {
	if home := os.Getenv("TABWARDEN_HOME"); home != "" {
		return home, nil
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("no data directory (%w). Set TABWARDEN_HOME", err)
	}
	return filepath.Join(base, "tabwarden"), nil
}

// Load reads a config file and the environment. With no path it reads config.toml in the data
// directory, if there is one.
func Load(path string) (*Config, error) {
	config := Default()
	var err error
	if config.Home, err = Home(); err != nil {
		return nil, err
	}
	file := path
	if file == "" {
		file = filepath.Join(config.Home, "config.toml")
	}
	if err := config.readFile(file); err != nil && (path != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	return config, config.readEnvironment()
}

// ActGrants turns the origins of --allow or TABWARDEN_ALLOW into grants to act.
func ActGrants(origins []string) ([]Grant, error) {
	grants := make([]Grant, len(origins))
	for i, text := range origins {
		grants[i].Allow = AllowAct
		if err := grants[i].Origin.UnmarshalText([]byte(text)); err != nil {
			return nil, err
		}
	}
	return grants, nil
}
