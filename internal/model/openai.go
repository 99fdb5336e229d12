package model

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

// openAIAdapter uses the Responses API at OpenAI, whose current models take tools only there, and Chat Completions elsewhere.
type openAIAdapter struct {
	options  []option.RequestOption
	official bool
	// wantResponses holds the models for which a gateway has passed on OpenAI's demand for the Responses API.
	wantResponses sync.Map
}

func newOpenAI(at endpoint) (adapter, error) {
	return &openAIAdapter{options: openAIOptions(at), official: isOpenAIs(at.url)}, nil
}

// openAIOptions are for the SDK's services. Its client would add credentials and headers from the environment.
func openAIOptions(at endpoint) []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(at.url), option.WithAPIKey(at.key), option.WithHTTPClient(httpClient), option.WithMaxRetries(0)}
}

func isOpenAIs(baseURL string) bool {
	address, err := url.Parse(baseURL)
	return err == nil && strings.HasSuffix("."+address.Hostname(), ".api.openai.com")
}

func (a *openAIAdapter) list(ctx context.Context) ([]listing, error) {
	service := openai.NewModelService(a.options...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(page.Data, func(a, b openai.Model) int { return cmp.Compare(b.Created, a.Created) })
	var models []listing
	for _, model := range page.Data {
		if !notForChat.MatchString(model.ID) {
			// OpenAI doesn't tell the size of the context. vLLM, OpenRouter and Groq do, each under its own name.
			sizes := gjson.GetMany(model.RawJSON(), "max_model_len", "context_length", "context_window")
			models = append(models, listing{name: model.ID, contextTokens: int(cmp.Or(sizes[0].Int(), sizes[1].Int(), sizes[2].Int()))})
		}
	}
	return models, nil
}

var useResponses = regexp.MustCompile(`(use|only supported in) /?v1/responses`)

func (a *openAIAdapter) answer(ctx context.Context, asked question, answer *draft) error {
	if _, wanted := a.wantResponses.Load(asked.model.name); !wanted && !a.official {
		err := a.complete(ctx, asked, answer)
		if !refusedFor(err, useResponses) {
			return err
		}
		a.wantResponses.Store(asked.model.name, true)
	}
	return a.respond(ctx, asked, answer)
}

func openAIStreamError(err error) error {
	if failure, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return &refusal{body: string(failure.Event.Data)}
	}
	return err
}
