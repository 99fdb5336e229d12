package model

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
)

// completionThoughts is what compatible servers add to an answer, and want back.
type completionThoughts struct {
	// Reasoning is by the name of its field, which varies.
	Reasoning map[string]string `json:"reasoning,omitempty"`
	// Extras are the calls' extra_content, by their places. Gemini's signatures come so.
	Extras map[int]json.RawMessage `json:"extras,omitempty"`
	// Details are OpenRouter's reasoning_details, which hold the signatures of the model behind it.
	Details []reasoningDetail `json:"details,omitempty"`
}

func (a *openAIAdapter) complete(ctx context.Context, asked question, answer *draft) error {
	service := openai.NewChatCompletionService(a.options...)
	stream := service.NewStreaming(ctx, completionParams(asked))
	defer func() { _ = stream.Close() }()
	thoughts := completionThoughts{Reasoning: map[string]string{}, Extras: map[int]json.RawMessage{}}
	places := map[int64]int{}
	for stream.Next() {
		chunk := stream.Current()
		if used := chunk.Usage; used.PromptTokens > 0 {
			answer.usage = Usage{Input: int(used.PromptTokens), Cached: int(used.PromptTokensDetails.CachedTokens), Output: int(used.CompletionTokens)}
		}
		for _, choice := range chunk.Choices {
			answer.write(choice.Delta.Content + choice.Delta.Refusal)
			for _, field := range []string{"reasoning_content", "reasoning"} {
				if piece := gjson.Get(choice.Delta.RawJSON(), field).Str; piece != "" {
					thoughts.Reasoning[field] += piece
				}
			}
			for _, piece := range gjson.Get(choice.Delta.RawJSON(), "reasoning_details").Array() {
				thoughts.Details = addDetail(thoughts.Details, piece)
			}
			for _, piece := range choice.Delta.ToolCalls {
				place := addToCall(answer, places, piece)
				if extra := gjson.Get(piece.RawJSON(), "extra_content"); extra.IsObject() {
					thoughts.Extras[place] = json.RawMessage(extra.Raw)
				}
			}
			switch choice.FinishReason {
			case "", "error":
				continue
			case "length":
				answer.cutShort = atLimit
			case "content_filter":
				answer.cutShort = declined
			}
			answer.finished = true
		}
	}
	if len(thoughts.Reasoning)+len(thoughts.Extras)+len(thoughts.Details) > 0 {
		answer.native = thoughts
	}
	return openAIStreamError(stream.Err())
}

// addToCall adds a piece to its call, and returns the call's place. Some servers give every call the index 0, and some no id.
func addToCall(answer *draft, places map[int64]int, piece openai.ChatCompletionChunkChoiceDeltaToolCall) int {
	place, begun := places[piece.Index]
	if !begun || piece.Function.Name != "" && piece.ID != "" && piece.ID != answer.calls[place].ID {
		place = len(answer.calls)
		places[piece.Index] = place
		if piece.ID == "" {
			piece.ID = rand.Text()[:9]
		}
		answer.calls = append(answer.calls, Call{ID: piece.ID})
	}
	if piece.Function.Name != "" {
		answer.calls[place].Name = piece.Function.Name
	}
	answer.calls[place].Arguments += piece.Function.Arguments
	return place
}

func completionParams(asked question) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: asked.model.name, StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)}}
	for _, tool := range asked.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		function.SetExtraFields(map[string]any{"parameters": tool.Schema})
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	if asked.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(asked.System))
	}
	for _, message := range withAnswersAfterResults(withImagesAfterResults(asked.Messages)) {
		params.Messages = append(params.Messages, completionMessage(message, asked.model.name))
	}
	return params
}

func completionMessage(message Message, modelName string) openai.ChatCompletionMessageParamUnion {
	switch {
	case message.Role == Assistant:
		return param.Override[openai.ChatCompletionMessageParamUnion](completionAnswer(message, modelName))
	case message.Role == ToolResult:
		return openai.ToolMessage(message.Text, message.Answers.ID)
	case len(message.Images) == 0:
		// Servers of models without vision often take only a string.
		return openai.UserMessage(message.Text)
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	if !isBlank(message.Text) {
		parts = append(parts, openai.TextContentPart(message.Text))
	}
	for _, image := range message.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}))
	}
	return openai.UserMessage(parts)
}

// completionAnswer is an assistant's message. It is a map because the SDK has no fields for the thoughts.
func completionAnswer(message Message, modelName string) map[string]any {
	var thoughts completionThoughts
	if message.Native != nil {
		// What the Responses API left of the same model doesn't parse, and is of no use here.
		_ = json.Unmarshal(message.Native.Data, &thoughts)
	}
	fields := map[string]any{"role": "assistant", "content": message.Text}
	// DeepSeek's thinking mode wants this on every message. Its distilled models are served by others, who may refuse the field.
	if name := strings.ToLower(modelName); strings.Contains(name, "deepseek") && !strings.Contains(name, "distill") && len(thoughts.Reasoning) == 0 {
		fields["reasoning_content"] = " "
	}
	for field, text := range thoughts.Reasoning {
		fields[field] = text
	}
	if thoughts.Details != nil {
		fields["reasoning_details"] = thoughts.Details
	}
	var calls []any
	for i, call := range message.Calls {
		sent := map[string]any{"id": call.ID, "type": "function", "function": map[string]string{"name": call.Name, "arguments": call.Arguments}}
		if extra, ok := thoughts.Extras[i]; ok {
			sent["extra_content"] = extra
		} else if i == 0 && thoughts.Details == nil && strings.Contains(modelName, "gemini") {
			sent["extra_content"] = map[string]any{"google": map[string]string{"thought_signature": unsignedCall}}
		}
		calls = append(calls, sent)
	}
	if calls != nil {
		fields["tool_calls"] = calls
	}
	return fields
}
