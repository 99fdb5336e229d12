package model

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/ollama/ollama/envconfig"
)

// An adapter speaks one provider's wire format. Retries, history and the wording of errors aren't its job.
type adapter interface {
	// list gives the chat models, the newest first.
	list(ctx context.Context) ([]listing, error)
	answer(ctx context.Context, asked question, answer *draft) error
}

// listing is what a provider says of a model. A zero means that it doesn't say.
type listing struct {
	name                        string
	contextTokens, outputTokens int
	lacksTools, lacksVision     bool
	// inCloud marks a model of Ollama's that doesn't run on its machine.
	inCloud bool
}

// endpoint is a server, with the settings that an error tells the person to check.
type endpoint struct {
	label            string
	url, urlSetting  string
	key, keyVariable string
	// patience is how long the server may stay silent.
	patience time.Duration
}

type provider struct {
	endpoint
	name string
	// configured says that the environment asks for this provider, or that it needs no asking.
	configured    bool
	contextTokens int
	// favourites match the names of mid-priced models, the best match first.
	favourites []string
	// bindsThoughts says that signed thoughts hold only while everything before them is unchanged.
	bindsThoughts bool
	adapter       func() (adapter, error)
}

func providersFromEnvironment() []*provider {
	geminiKey := "GEMINI_API_KEY"
	if os.Getenv(geminiKey) == "" && os.Getenv("GOOGLE_API_KEY") != "" {
		geminiKey = "GOOGLE_API_KEY"
	}
	claude := hosted("anthropic", "Anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", newAnthropic)
	claude.favourites, claude.bindsThoughts = []string{`sonnet`}, true

	gpt := hosted("openai", "OpenAI", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", newOpenAI)
	gpt.favourites = []string{`^gpt-[\d.]+-sol$`, `^gpt-[\d.]+$`}
	if !isOpenAIs(gpt.url) {
		gpt.label, gpt.configured = "OpenAI-compatible server", true
	}

	gemini := hosted("gemini", "Gemini", geminiKey, "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com", newGemini)
	gemini.favourites = []string{`^gemini-flash-latest$`, `^gemini-[\d.]+-flash$`}

	// On a CPU, Ollama can read a long prompt for many minutes before it says anything.
	local := &provider{name: "ollama", configured: true, contextTokens: 16_384,
		endpoint: endpoint{label: "Ollama", url: envconfig.Host().String(), urlSetting: "OLLAMA_HOST", patience: 15 * time.Minute}}
	local.connectWith(newOllama)
	return []*provider{claude, gpt, gemini, local}
}

func hosted(name, label, keyVariable, urlVariable, defaultURL string, connect func(endpoint) (adapter, error)) *provider {
	p := &provider{name: name, contextTokens: 128_000, endpoint: endpoint{
		label: label, patience: 5 * time.Minute,
		url: cmp.Or(os.Getenv(urlVariable), defaultURL), urlSetting: urlVariable,
		key: os.Getenv(keyVariable), keyVariable: keyVariable,
	}}
	p.configured = p.key != ""
	p.connectWith(connect)
	return p
}

func (p *provider) connectWith(connect func(endpoint) (adapter, error)) {
	p.adapter = sync.OnceValues(func() (adapter, error) {
		if !p.configured {
			return nil, p.missingKey()
		}
		if address, err := url.Parse(p.url); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, say("%s must be a whole http or https address.", p.urlSetting)
		}
		return connect(p.endpoint)
	})
}

const listingTime = 5 * time.Second

// errUnlisted is the cause when a server answers, but won't list its models.
var errUnlisted = say("The server doesn't list its models. Name one in the settings.")

func (p *provider) list(ctx context.Context) ([]listing, error) {
	wire, err := p.adapter()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	models, err := wire.list(limited)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil && len(models) == 0, withholdsList(err) && p.name != "ollama":
		return nil, errUnlisted
	case err != nil && limited.Err() != nil:
		return nil, say("%s didn't list its models in time. Check %s and the network.", p.label, p.urlSetting)
	}
	return models, p.explain(err)
}

// preferred picks the default: the newest favourite, or else the newest that takes tools. It may have no name.
func (p *provider) preferred(models []listing) listing {
	for _, favourite := range p.favourites {
		pattern := regexp.MustCompile(favourite)
		if i := slices.IndexFunc(models, func(m listing) bool { return pattern.MatchString(m.name) }); i >= 0 {
			return models[i]
		}
	}
	// Whoever runs Ollama expects pages to stay on the machine, more than they expect tools.
	withTools := slices.IndexFunc(models, func(m listing) bool { return !m.inCloud && !m.lacksTools })
	if i := max(withTools, slices.IndexFunc(models, func(m listing) bool { return !m.inCloud })); i >= 0 {
		return models[i]
	}
	return listing{}
}

// notForChat matches the names of models for other jobs, where a list doesn't say what each is for.
var notForChat = regexp.MustCompile(`(?i)embed|rerank|moderation|whisper|transcribe|tts|audio|realtime|\blive\b|image|dall-e|banana|sora|` +
	`lyria|gemini-omni|robotics|computer-use|deep-research|search-(preview|api)|^(babbage|davinci)|turbo-instruct`)
