package model

import (
	"context"
	"encoding/json"
	"regexp"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
)

func (a *openAIAdapter) respond(ctx context.Context, asked question, answer *draft) error {
	service := responses.NewResponseService(a.options...)
	stream := service.NewStreaming(ctx, responseParams(asked))
	defer func() { _ = stream.Close() }()
	var items []json.RawMessage
	for !answer.finished && stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_text.delta", "response.refusal.delta":
			answer.write(event.Delta)
		case "response.output_item.done":
			items = append(items, json.RawMessage(event.Item.RawJSON()))
			answer.native = items
			if event.Item.Type == "function_call" {
				call := event.Item.AsFunctionCall()
				answer.calls = append(answer.calls, Call{ID: call.CallID, Name: call.Name, Arguments: call.Arguments})
			}
		case "response.incomplete":
			answer.cutShort = atLimit
			if event.Response.IncompleteDetails.Reason == "content_filter" {
				answer.cutShort = declined
			}
			fallthrough
		case "response.completed":
			used := event.Response.Usage
			answer.usage = Usage{Input: int(used.InputTokens), Cached: int(used.InputTokensDetails.CachedTokens), Output: int(used.OutputTokens)}
			answer.finished = true
		case "response.failed":
			return &refusal{body: event.Response.Error.RawJSON()}
		case "error":
			return &refusal{body: event.RawJSON()}
		}
	}
	return openAIStreamError(stream.Err())
}

var withoutReasoning = regexp.MustCompile(`^(ft:)?(chat)?gpt-[34]`)

func responseParams(asked question) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: asked.model.name, Instructions: openai.String(asked.System), Store: openai.Bool(false)}
	if !withoutReasoning.MatchString(asked.model.name) {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, tool := range asked.Tools {
		// Strict, which is the default here, would make every optional argument a required one.
		function := responses.FunctionToolParam{Name: tool.Name, Description: openai.String(tool.Description), Strict: openai.Bool(false)}
		function.SetExtraFields(map[string]any{"parameters": tool.Schema})
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &function})
	}
	for _, message := range asked.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, responseItems(message)...)
	}
	return params
}

func responseItems(message Message) (items []responses.ResponseInputItemUnionParam) {
	var own []json.RawMessage
	switch {
	case message.Native != nil && json.Unmarshal(message.Native.Data, &own) == nil:
		for _, item := range own {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
		}
	case message.Role == Assistant:
		if !isBlank(message.Text) {
			items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRoleAssistant))
		}
		for _, call := range message.Calls {
			items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
		}
	case message.Role == ToolResult:
		output := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: message.Text}}}
		for _, image := range message.Images {
			output = append(output, responses.ResponseFunctionCallOutputItemUnionParam{
				OfInputImage: &responses.ResponseInputImageContentParam{ImageURL: openai.String(dataURL(image))}})
		}
		item := responses.ResponseInputItemParamOfFunctionCallOutput(output)
		item.OfFunctionCallOutput.CallID = openai.String(message.Answers.ID)
		items = append(items, item)
	default:
		content := responses.ResponseInputMessageContentListParam{responses.ResponseInputContentParamOfInputText(message.Text)}
		for _, image := range message.Images {
			content = append(content, responses.ResponseInputContentUnionParam{
				OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String(dataURL(image)), Detail: responses.ResponseInputImageDetailAuto}})
		}
		items = append(items, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
	}
	return items
}
