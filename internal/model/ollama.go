package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/ollama/ollama/api"
	ollama "github.com/ollama/ollama/types/model"
)

type ollamaAdapter struct{ client *api.Client }

func newOllama(at endpoint) (adapter, error) {
	address, err := url.Parse(at.url)
	return ollamaAdapter{api.NewClient(address, httpClient)}, err
}

func (a ollamaAdapter) list(ctx context.Context) ([]listing, error) {
	pulled, err := a.client.List(ctx)
	if err != nil {
		return nil, err
	}
	shown, failures := make([]*api.ShowResponse, len(pulled.Models)), make([]error, len(pulled.Models))
	var asking sync.WaitGroup
	for i, model := range pulled.Models {
		asking.Go(func() { shown[i], failures[i] = a.client.Show(ctx, &api.ShowRequest{Model: model.Name}) })
	}
	asking.Wait()
	var models []listing
	for i, model := range pulled.Models {
		// One damaged model shouldn't hide the rest.
		if failures[i] != nil || !slices.Contains(shown[i].Capabilities, ollama.CapabilityCompletion) {
			continue
		}
		info := shown[i].ModelInfo
		contextTokens, _ := info[fmt.Sprint(info["general.architecture"], ".context_length")].(float64)
		models = append(models, listing{name: model.Name, contextTokens: int(contextTokens), inCloud: model.RemoteHost != "",
			lacksTools:  !slices.Contains(shown[i].Capabilities, ollama.CapabilityTools),
			lacksVision: !slices.Contains(shown[i].Capabilities, ollama.CapabilityVision)})
	}
	if len(models) > 0 {
		return models, nil
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return nil, say("Ollama runs, but no model is pulled that can chat. Pull one that takes tools, with `ollama pull`.")
}

func (a ollamaAdapter) answer(ctx context.Context, asked question, answer *draft) error {
	request, err := ollamaRequest(asked)
	if err != nil {
		return err
	}
	thinking := ""
	err = a.client.Chat(ctx, request, func(chunk api.ChatResponse) error {
		answer.write(chunk.Message.Content)
		thinking += chunk.Message.Thinking
		for _, call := range chunk.Message.ToolCalls {
			answer.calls = append(answer.calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments.String()})
		}
		answer.finished = chunk.Done
		answer.usage = Usage{Input: chunk.PromptEvalCount, Output: chunk.EvalCount}
		if cached := chunk.PromptEvalCachedCount; cached != nil {
			answer.usage.Cached = *cached
		}
		if chunk.DoneReason == "length" {
			answer.cutShort = atLimit
		}
		return nil
	})
	if thinking != "" {
		answer.native = thinking
	}
	// The client gives an error in mid-stream as its bare text.
	if _, unsent := errors.AsType[*url.Error](err); err != nil && !unsent {
		return &refusal{body: err.Error()}
	}
	return err
}

func ollamaRequest(asked question) (request *api.ChatRequest, err error) {
	// Left to itself, Ollama picks a small context and silently drops what doesn't fit.
	request = &api.ChatRequest{Model: asked.model.name, Options: map[string]any{"num_ctx": asked.model.contextTokens}, Truncate: new(false), Shift: new(false)}
	for _, tool := range asked.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		if json.Unmarshal(tool.Schema, &function.Parameters) != nil {
			return nil, say("Ollama can't take the schema of the tool %q. Choose another provider.", tool.Name)
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	if asked.System != "" {
		request.Messages = append(request.Messages, api.Message{Role: "system", Content: asked.System})
	}
	for _, message := range withImagesAfterResults(asked.Messages) {
		sent := api.Message{Role: string(message.Role), Content: message.Text, ToolName: message.Answers.Name, ToolCallID: message.Answers.ID}
		for _, image := range message.Images {
			sent.Images = append(sent.Images, image)
		}
		if message.Native != nil {
			err = errors.Join(err, json.Unmarshal(message.Native.Data, &sent.Thinking))
		}
		for i, call := range message.Calls {
			function := api.ToolCallFunction{Index: i, Name: call.Name}
			err = errors.Join(err, json.Unmarshal([]byte(call.Arguments), &function.Arguments))
			sent.ToolCalls = append(sent.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
		}
		request.Messages = append(request.Messages, sent)
	}
	return request, err
}
