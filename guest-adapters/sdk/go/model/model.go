// Package model calls the models that the operator of a run grants. The host picks the endpoint and
// records every reply. In tests, [ScriptChat] and [ScriptEmbedder] put functions in their place.
package model

import (
	"errors"

	"longarc/internal/trace"
)

// Why a model gave no reply; test for them with [errors.Is]. Outages and rate limits never reach an
// adapter.
var (
	ErrNotGranted  = errors.New("this run does not grant the model; give --model URL#NAME, --embedder or --reranker")
	ErrRefused     = errors.New("the model refused the request")
	ErrTooLong     = errors.New("the request is too long for the model")
	ErrBudgetSpent = errors.New("the model budget for this call is spent")
	ErrInvalid     = errors.New("invalid model request")
)

// ChatRequest is a conversation for a chat model to continue. Sending it again gets a reply of its
// own, so retries and votes work.
type ChatRequest struct {
	Model       string // one of the operator's aliases; empty for the default
	Messages    []Message
	JSON        bool   // asks for a JSON object
	JSONSchema  string // asks for JSON that follows this schema
	Tools       []Tool
	MaxTokens   uint32   // 0 leaves it to the host
	Temperature *float32 // nil leaves it to the host
	Stop        []string // texts at which the reply ends
	Extras      map[string]string
}

// Message is one turn of a conversation.
type Message struct {
	Role       string // system, user, assistant or tool
	Content    string
	ToolCalls  []ToolCall // the tools that an assistant message calls
	ToolCallID string     // the call that a tool message answers
}

// System returns a system message.
func System(content string) Message { return Message{Role: "system", Content: content} }

// User returns a user message.
func User(content string) Message { return Message{Role: "user", Content: content} }

// Tool is a function that a model may ask the adapter to call.
type Tool struct {
	Name             string
	Description      string
	ParametersSchema string // the JSON Schema of its arguments
}

// ToolCall is a model's wish to call a tool.
type ToolCall struct {
	ID        string
	Name      string
	Arguments string // JSON, as the model wrote it
}

// Result returns the message that tells the model what the tool returned.
func (call ToolCall) Result(content string) Message {
	return Message{Role: "tool", Content: content, ToolCallID: call.ID}
}

// ChatReply is what a chat model said.
type ChatReply struct {
	Text         string // empty when the model only calls tools
	ToolCalls    []ToolCall
	FinishReason string // usually stop, length or tool_calls
	Extras       map[string]string
}

// Message returns the reply as a turn, to continue the conversation with.
func (reply ChatReply) Message() Message {
	return Message{Role: "assistant", Content: reply.Text, ToolCalls: reply.ToolCalls}
}

// ChatResult is a reply, or why there is none.
type ChatResult struct {
	Reply ChatReply
	Err   error
}

// EmbedRequest holds texts to turn into vectors.
type EmbedRequest struct {
	Model   string // one of the operator's aliases; empty for the default
	Texts   []string
	Purpose Purpose
	Extras  map[string]string
}

// Purpose is what a vector is for. Some models embed questions and documents differently.
type Purpose uint8

const (
	Document Purpose = iota // to be stored and found
	Query                   // to search with
)

// RerankRequest holds documents to score by how well they answer a query.
type RerankRequest struct {
	Model     string // one of the operator's aliases; empty for the default
	Query     string
	Documents []string
	Extras    map[string]string
}

var (
	chatBackend   = hostChat
	embedBackend  = hostEmbed
	rerankBackend = hostRerank
)

// Chat sends a request and waits for the reply.
func Chat(request ChatRequest) (ChatReply, error) {
	result := ChatAll([]ChatRequest{request})[0]
	return result.Reply, result.Err
}

// ChatAll sends requests side by side. The results keep their order.
func ChatAll(requests []ChatRequest) []ChatResult {
	results := chatBackend(requests)
	for index := range results {
		results[index].Err = trace.Attach(results[index].Err)
	}
	return results
}

// Embed returns a vector for each text, in order.
func Embed(request EmbedRequest) ([][]float32, error) {
	vectors, err := embedBackend(request)
	return vectors, trace.Attach(err)
}

// Rerank returns a score for each document, in order. Higher is better, on the model's own scale.
func Rerank(request RerankRequest) ([]float32, error) {
	scores, err := rerankBackend(request)
	return scores, trace.Attach(err)
}

// ScriptChat answers each chat request with reply, until restore is called. It affects the whole
// program, so tests that use it must not run in parallel.
//
//	t.Cleanup(model.ScriptChat(func(model.ChatRequest) (model.ChatReply, error) {
//		return model.ChatReply{Text: "Porto"}, nil
//	}))
func ScriptChat(reply func(ChatRequest) (ChatReply, error)) (restore func()) {
	return replace(&chatBackend, eachWith(reply))
}

// ScriptEmbedder is [ScriptChat] for embeddings.
func ScriptEmbedder(reply func(EmbedRequest) ([][]float32, error)) (restore func()) {
	return replace(&embedBackend, reply)
}

// ScriptReranker is [ScriptChat] for rerankers.
func ScriptReranker(reply func(RerankRequest) ([]float32, error)) (restore func()) {
	return replace(&rerankBackend, reply)
}

func eachWith(reply func(ChatRequest) (ChatReply, error)) func([]ChatRequest) []ChatResult {
	return func(requests []ChatRequest) []ChatResult {
		results := make([]ChatResult, len(requests))
		for index, request := range requests {
			results[index].Reply, results[index].Err = reply(request)
		}
		return results
	}
}

func replace[T any](backend *T, script T) (restore func()) {
	previous := *backend
	*backend = script
	return func() { *backend = previous }
}
