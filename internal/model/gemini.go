package model

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/genai"
)

// unsignedCall is Google's stand-in for the signature of a call that Gemini didn't make.
const unsignedCall = "skip_thought_signature_validator"

type geminiAdapter struct{ models *genai.Models }

var silencingLog sync.Mutex

func newGemini(at endpoint) (adapter, error) {
	// If both key variables are set, the SDK prints that it uses GOOGLE_API_KEY, though it uses the key it is given.
	silencingLog.Lock()
	defer silencingLog.Unlock()
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: at.key,
		HTTPClient: httpClient, HTTPOptions: genai.HTTPOptions{BaseURL: at.url, APIVersion: "v1beta"}})
	if err != nil {
		return nil, at.explain(err)
	}
	return geminiAdapter{client.Models}, nil
}

func (a geminiAdapter) list(ctx context.Context) ([]listing, error) {
	page, err := a.models.List(ctx, &genai.ListModelsConfig{PageSize: 1000})
	var models []listing
	for _, model := range page.Items {
		if slices.Contains(model.SupportedActions, "generateContent") && !notForChat.MatchString(model.Name) {
			models = append(models, listing{name: strings.TrimPrefix(model.Name, "models/"), contextTokens: int(model.InputTokenLimit)})
		}
	}
	// The list has no dates, but the names have versions.
	slices.SortFunc(models, func(a, b listing) int { return strings.Compare(b.name, a.name) })
	return models, err
}

func (a geminiAdapter) answer(ctx context.Context, asked question, answer *draft) error {
	contents, err := geminiContents(asked)
	if err != nil {
		return err
	}
	var parts []*genai.Part
	for chunk, err := range a.models.GenerateContentStream(ctx, asked.model.name, contents, geminiConfig(asked)) {
		if failure, ok := errors.AsType[genai.APIError](err); ok {
			body, _ := json.Marshal(map[string]any{"error": failure})
			return &refusal{status: failure.Code, body: string(body)}
		} else if err != nil {
			return err
		}
		if used := chunk.UsageMetadata; used != nil {
			answer.usage = Usage{Input: int(used.PromptTokenCount), Cached: int(used.CachedContentTokenCount),
				Output: int(used.CandidatesTokenCount + used.ThoughtsTokenCount)}
		}
		if chunk.PromptFeedback != nil && chunk.PromptFeedback.BlockReason != "" {
			answer.finished, answer.cutShort = true, declined
		}
		for _, candidate := range chunk.Candidates {
			if candidate.Content != nil {
				for _, part := range candidate.Content.Parts {
					parts = readGeminiPart(parts, part, answer)
				}
			}
			// This is the model's slip, which another try seldom repeats.
			if candidate.FinishReason == genai.FinishReasonMalformedFunctionCall {
				return errBrokenOff
			}
			if candidate.FinishReason != "" {
				answer.finished, answer.cutShort = true, geminiCutShort(candidate.FinishReason)
			}
		}
	}
	if slices.ContainsFunc(parts, func(part *genai.Part) bool { return part.ThoughtSignature != nil }) {
		answer.native = parts
	}
	return nil
}

// readGeminiPart adds a part to the answer and to the parts so far. A signed part must stay as it came, so only plain text is joined.
func readGeminiPart(parts []*genai.Part, part *genai.Part, answer *draft) []*genai.Part {
	if !part.Thought {
		answer.write(part.Text)
	}
	if call := part.FunctionCall; call != nil {
		arguments, _ := json.Marshal(call.Args)
		answer.calls = append(answer.calls, Call{ID: call.ID, Name: call.Name, Arguments: asObject(string(arguments))})
	}
	isPlain := func(part *genai.Part) bool { return reflect.DeepEqual(part, &genai.Part{Text: part.Text}) }
	switch last := len(parts) - 1; {
	case part.Text == "" && part.FunctionCall == nil:
		// The SDK would send this back as a part with no data. Any signature on it is an optional one.
	case isPlain(part) && last >= 0 && isPlain(parts[last]):
		parts[last].Text += part.Text
	default:
		parts = append(parts, part)
	}
	return parts
}

func geminiCutShort(reason genai.FinishReason) string {
	switch reason {
	case genai.FinishReasonStop:
		return ""
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return atLimit
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonBlocklist, genai.FinishReasonProhibitedContent, genai.FinishReasonSPII:
		return declined
	}
	return fmt.Sprintf("Gemini stopped the answer: %s.", strings.ToLower(strings.ReplaceAll(string(reason), "_", " ")))
}

func geminiConfig(asked question) *genai.GenerateContentConfig {
	settings := &genai.GenerateContentConfig{}
	if asked.System != "" {
		settings.SystemInstruction = genai.NewContentFromText(asked.System, genai.RoleUser)
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range asked.Tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Schema})
	}
	if functions != nil {
		settings.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	return settings
}

var takesOnlyTextResults = regexp.MustCompile(`^gemini-2\.|^gemma`)

func geminiContents(asked question) ([]*genai.Content, error) {
	messages := asked.Messages
	if takesOnlyTextResults.MatchString(asked.model.name) {
		messages = withImagesAfterResults(messages)
	}
	var contents []*genai.Content
	for i, message := range messages {
		parts, err := geminiParts(message)
		switch {
		case err != nil:
			return nil, err
		case message.Role == Assistant:
			contents = append(contents, genai.NewContentFromParts(parts, genai.RoleModel))
		case message.Role == ToolResult && messages[i-1].Role == ToolResult:
			// The results of parallel calls must share a content.
			results := contents[len(contents)-1]
			results.Parts = append(results.Parts, parts...)
		default:
			contents = append(contents, genai.NewContentFromParts(parts, genai.RoleUser))
		}
	}
	return contents, nil
}

func geminiParts(message Message) (parts []*genai.Part, err error) {
	if message.Native != nil {
		err = json.Unmarshal(message.Native.Data, &parts)
		return parts, err
	}
	if message.Role == ToolResult {
		field := "output"
		if message.Failed {
			field = "error"
		}
		result := &genai.FunctionResponse{ID: message.Answers.ID, Name: message.Answers.Name, Response: map[string]any{field: message.Text}}
		for _, image := range message.Images {
			result.Parts = append(result.Parts, genai.NewFunctionResponsePartFromBytes(image, http.DetectContentType(image)))
		}
		return []*genai.Part{{FunctionResponse: result}}, nil
	}
	for _, image := range message.Images {
		parts = append(parts, genai.NewPartFromBytes(image, http.DetectContentType(image)))
	}
	if !isBlank(message.Text) {
		parts = append(parts, genai.NewPartFromText(message.Text))
	}
	for i, call := range message.Calls {
		part := &genai.Part{FunctionCall: &genai.FunctionCall{ID: call.ID, Name: call.Name}}
		if i == 0 {
			// On the wire the stand-in is the field's base64 text.
			part.ThoughtSignature, _ = base64.URLEncoding.DecodeString(unsignedCall)
		}
		err = errors.Join(err, json.Unmarshal([]byte(call.Arguments), &part.FunctionCall.Args))
		parts = append(parts, part)
	}
	return parts, err
}
