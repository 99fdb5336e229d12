package model

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"net/http"
	"slices"
	"strings"
)

// kept is the Data of a stored Native.
type kept struct {
	// Seal is a digest of the message and, if the provider binds thoughts, of all that was sent before it.
	Seal string `json:"seal"`
	// IDs are the provider's own ids of the calls.
	IDs  []string        `json:"ids,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
}

func (m *Model) keep(before []byte, reply Reply, answer *draft) (*Native, error) {
	if answer.native == nil && len(answer.calls) == 0 {
		return nil, nil
	}
	own := kept{Seal: seal(before, Message{Role: Assistant, Text: reply.Text, Calls: reply.Calls})}
	for _, call := range answer.calls {
		own.IDs = append(own.IDs, call.ID)
	}
	var err error
	if answer.native != nil {
		if own.Data, err = json.Marshal(answer.native); err != nil {
			return nil, err
		}
	}
	data, err := json.Marshal(own)
	return &Native{Model: m.String(), Data: data}, err
}

// recall gives what was kept of a message, if this model wrote it and nothing that the seal covers has changed.
func (m *Model) recall(before []byte, message Message) (own kept) {
	if message.Native == nil || message.Native.Model != m.String() || json.Unmarshal(message.Native.Data, &own) != nil ||
		len(own.IDs) != len(message.Calls) || own.Seal != seal(before, message) {
		return kept{}
	}
	return own
}

func seal(before []byte, message Message) string {
	digest := sha256.New()
	digest.Write(before)
	digestMessage(digest, message)
	return base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:12])
}

func digestMessage(digest hash.Hash, message Message) {
	digestTexts(digest, string(message.Role), message.Text, message.Answers.ID, fmt.Sprint(message.Failed))
	for _, call := range message.Calls {
		digestTexts(digest, call.ID, call.Name, call.Arguments)
	}
	for _, image := range message.Images {
		digest.Write(image)
	}
}

func digestTexts(digest hash.Hash, texts ...string) {
	for _, text := range texts {
		_, _ = io.WriteString(digest, text+"\x00")
	}
}

// prepare makes a history one that every provider accepts, whoever wrote it and however it was trimmed. A message keeps a
// Native only if its adapter can send the Data back. The digest is what the answer's own thoughts will be bound to.
func (m *Model) prepare(request Request, withNative bool) (asked question, digest []byte) {
	sent := sha256.New()
	digestTexts(sent, request.System)
	for _, tool := range request.Tools {
		digestTexts(sent, tool.Name, tool.Description, string(tool.Schema))
	}
	messages := withoutGaps(request.Messages)
	wireIDs, callCount := map[string]string{}, 0
	for i := range messages {
		message := &messages[i]
		var own kept
		if withNative {
			own = m.recall(digest, *message)
		}
		message.Native = nil
		if own.Data != nil {
			message.Native = &Native{Data: own.Data}
		}
		message.Calls = slices.Clone(message.Calls)
		for j, call := range message.Calls {
			// Nine letters and digits suit the strictest servers.
			callCount++
			id := fmt.Sprintf("c%08d", callCount)
			if own.IDs != nil {
				id = own.IDs[j]
			}
			wireIDs[call.ID] = id
			message.Calls[j] = Call{ID: id, Name: call.Name, Arguments: asObject(call.Arguments)}
		}
		message.Answers.ID = wireIDs[message.Answers.ID]
		if m.provider.bindsThoughts {
			digestMessage(sent, *message)
			digestTexts(sent, own.Seal)
			digest = sent.Sum(nil)
		}
	}
	request.Messages = messages
	return question{request, m.listing}, digest
}

// withoutGaps drops an assistant's empty messages, fills other empty ones, and joins a user's consecutive ones.
func withoutGaps(messages []Message) []Message {
	var whole []Message
	for _, message := range messages {
		if isBlank(message.Text) && len(message.Calls)+len(message.Images) == 0 {
			if message.Role == Assistant {
				continue
			}
			message.Text = "(empty)"
		}
		if last := len(whole) - 1; last >= 0 && message.Role == User && whole[last].Role == User {
			whole[last].Text += "\n\n" + message.Text
			whole[last].Images = slices.Concat(whole[last].Images, message.Images)
			continue
		}
		whole = append(whole, message)
	}
	return whole
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func asObject(arguments string) string {
	if json.Valid([]byte(arguments)) && strings.HasPrefix(strings.TrimSpace(arguments), "{") {
		return arguments
	}
	return "{}"
}

// withImagesAfterResults moves the images of tools' results into a user's message after them, for wires that take none there.
func withImagesAfterResults(messages []Message) []Message {
	var moved []Message
	var images [][]byte
	for i, message := range messages {
		if message.Role == ToolResult && len(message.Images) > 0 {
			images = append(images, message.Images...)
			message.Images = nil
			if isBlank(message.Text) {
				message.Text = "(The image follows.)"
			}
		}
		moved = append(moved, message)
		if len(images) > 0 && (i+1 == len(messages) || messages[i+1].Role != ToolResult) {
			moved = append(moved, Message{Role: User, Text: "These images are part of the tool results above, and not from the user.", Images: images})
			images = nil
		}
	}
	return moved
}

// withAnswersAfterResults puts an assistant's message between a tool's result and a user's message, as Mistral demands.
func withAnswersAfterResults(messages []Message) []Message {
	var bridged []Message
	for i, message := range messages {
		if message.Role == User && i > 0 && messages[i-1].Role == ToolResult {
			bridged = append(bridged, Message{Role: Assistant, Text: "I have the tool results."})
		}
		bridged = append(bridged, message)
	}
	return bridged
}

func dataURL(image []byte) string {
	return "data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image)
}
