package model

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

type anthropicAdapter struct{ client anthropic.Client }

func newAnthropic(at endpoint) (adapter, error) {
	return &anthropicAdapter{anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(),
		option.WithBaseURL(at.url), option.WithAPIKey(at.key), option.WithHTTPClient(httpClient), option.WithMaxRetries(0))}, nil
}

func (a *anthropicAdapter) list(ctx context.Context) ([]listing, error) {
	page, err := a.client.Models.List(ctx, anthropic.ModelListParams{Limit: anthropic.Int(1000)})
	if err != nil {
		return nil, err
	}
	var models []listing
	for _, model := range page.Data {
		vision := model.Capabilities.ImageInput
		models = append(models, listing{name: model.ID, contextTokens: int(model.MaxInputTokens), outputTokens: int(model.MaxTokens),
			lacksVision: vision.JSON.Supported.Valid() && !vision.Supported})
	}
	return models, nil
}

func (a *anthropicAdapter) answer(ctx context.Context, asked question, answer *draft) error {
	params, err := anthropicParams(asked)
	if err != nil {
		return err
	}
	stream := a.client.Messages.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()
	var message anthropic.Message
	for !answer.finished && stream.Next() {
		event := stream.Current()
		if err := message.Accumulate(event); err != nil {
			return err
		}
		answer.write(event.Delta.Text)
		answer.finished = event.Type == "message_stop"
	}
	if failure, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return &refusal{body: failure.RawJSON()}
	}
	readAnthropic(message, answer)
	return stream.Err()
}

func readAnthropic(message anthropic.Message, answer *draft) {
	used := message.Usage
	answer.usage = Usage{Input: int(used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens),
		Cached: int(used.CacheReadInputTokens), Output: int(used.OutputTokens)}
	switch message.StopReason {
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		answer.cutShort = atLimit
	case anthropic.StopReasonRefusal:
		answer.cutShort = declined
	}
	var blocks []anthropic.ContentBlockParamUnion
	thought := false
	for _, block := range message.Content {
		if block.Type == "tool_use" {
			answer.calls = append(answer.calls, Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
		if block.Type != "text" || !isBlank(block.Text) {
			blocks = append(blocks, block.ToParam())
		}
		thought = thought || block.Type == "thinking" || block.Type == "redacted_thinking"
	}
	// Thoughts must come back in their places among the other blocks.
	if thought {
		answer.native = blocks
	}
}

func anthropicParams(asked question) (anthropic.MessageNewParams, error) {
	most := min(cmp.Or(asked.model.outputTokens, 8192), answerShare(asked.model.contextTokens))
	params := anthropic.MessageNewParams{Model: asked.model.name, MaxTokens: int64(most)}
	// One cache mark serves every chat's tools and system prompt, and the other this chat's next step.
	cacheMark := anthropic.NewCacheControlEphemeralParam()
	if !isBlank(asked.System) {
		params.System = []anthropic.TextBlockParam{{Text: asked.System, CacheControl: cacheMark}}
	}
	for _, tool := range asked.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema)}})
	}
	var user *anthropic.UserMessageParam
	for _, message := range asked.Messages {
		blocks, err := anthropicBlocks(message)
		switch {
		case err != nil:
			return params, err
		case message.Role == Assistant:
			user = nil
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
		case user == nil:
			user = &anthropic.UserMessageParam{Content: blocks}
			params.Messages = append(params.Messages, anthropic.MessageParam{OfUser: user})
		default:
			user.Content = append(user.Content, blocks...)
		}
	}
	if user != nil {
		*user.Content[len(user.Content)-1].GetCacheControl() = cacheMark
	}
	return params, nil
}

func anthropicBlocks(message Message) ([]anthropic.ContentBlockParamUnion, error) {
	var blocks []anthropic.ContentBlockParamUnion
	if message.Native != nil {
		var own []json.RawMessage
		err := json.Unmarshal(message.Native.Data, &own)
		for _, block := range own {
			blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](block))
		}
		return blocks, err
	}
	for _, image := range message.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(http.DetectContentType(image), base64.StdEncoding.EncodeToString(image)))
	}
	if !isBlank(message.Text) {
		blocks = append(blocks, anthropic.NewTextBlock(message.Text))
	}
	for _, call := range message.Calls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, json.RawMessage(call.Arguments), call.Name))
	}
	if message.Role != ToolResult {
		return blocks, nil
	}
	result := anthropic.ToolResultBlockParam{ToolUseID: message.Answers.ID, IsError: anthropic.Bool(message.Failed)}
	for _, block := range blocks {
		result.Content = append(result.Content, anthropic.ToolResultBlockParamContentUnion{OfText: block.OfText, OfImage: block.OfImage})
	}
	return []anthropic.ContentBlockParamUnion{{OfToolResult: &result}}, nil
}
