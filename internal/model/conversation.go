// Package model speaks to the providers of language models. It alone imports their SDKs.
package model

import (
	"encoding/json"
	"errors"
)

// Role says whose a message is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	// ToolResult answers one call of the assistant's message before it.
	ToolResult Role = "tool"
)

// Message is one part of a conversation, in a form that every provider can be sent.
type Message struct {
	Role Role
	Text string
	// Images are JPEG or PNG files, of a user or a tool.
	Images [][]byte
	// Calls and Native are an assistant's.
	Calls  []Call
	Native *Native
	// Answers is the call that a tool's result is for, and Failed says that it failed.
	Answers Call
	Failed  bool
}

// Call is a model's wish to use a tool. Its ID is never empty.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is the model's own text, which should be a JSON object.
	Arguments string `json:"arguments"`
}

// Native is what a model must be sent back of its own message, such as its signed thoughts. No other model gets it.
type Native struct {
	Model string          `json:"model"`
	Data  json.RawMessage `json:"data"`
}

// Tool is a tool that a model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Request is a conversation to be answered. It starts with a user's message, and each call in it has its result.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// Streaming hears each piece of the answer's text as it comes.
	Streaming func(text string)
	// Waiting hears, in words for the person, why the answer is late: "Anthropic is busy. Trying again in 4 s."
	Waiting func(reason string)
}

// Reply is a model's answer.
type Reply struct {
	Text   string
	Calls  []Call
	Native *Native
	// CutShort says, in words for the person, why the answer ended before the model had finished. It then has no calls.
	CutShort string
	Usage    Usage
}

// Usage counts the tokens of one answer. Cached is the part of Input that came from the provider's cache.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
}

// Abilities says what a model takes.
type Abilities struct {
	// InputTokens is how much a request may hold, with room left for the answer.
	InputTokens   int
	Tools, Vision bool
}

// The failures after which another request can succeed. The model's Abilities have been corrected by then, as far as
// the provider said how.
var (
	ErrTooLong  = errors.New("the conversation is too long for the model")
	ErrNoTools  = errors.New("the model takes no tools")
	ErrNoVision = errors.New("the model takes no images")
)
