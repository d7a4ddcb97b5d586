package model

import (
	"fmt"
	"slices"
	"unsafe"

	"longarc/internal/abi"
)

// Each wire type mirrors a type in wit/adapter.wit, field for field and case for case.

type wireChatRequest struct {
	model       abi.Option[abi.String]
	messages    abi.List[wireMessage]
	format      abi.Variant[abi.String]
	tools       abi.List[wireTool]
	maxTokens   abi.Option[uint32]
	temperature abi.Option[float32]
	extras      abi.Extras
}

type wireMessage struct {
	role, content abi.String
	toolCalls     abi.List[wireToolCall]
	toolCallID    abi.Option[abi.String]
}

type wireTool struct{ name, description, parametersSchema abi.String }

type wireToolCall struct{ id, name, arguments abi.String }

type wireChatReply struct {
	text         abi.Option[abi.String]
	toolCalls    abi.List[wireToolCall]
	finishReason abi.String
	extras       abi.Extras
}

type wireError = abi.Variant[abi.String]

//go:wasmimport longarc:adapter/model@1.0.0 chat
func importedChat(requests, requestCount uint32, results unsafe.Pointer)

//go:wasmimport longarc:adapter/model@1.0.0 embed
func importedEmbed(hasModel bool, model, modelLength, texts, textCount, purpose, extras, extraCount uint32, result unsafe.Pointer)

//go:wasmimport longarc:adapter/rerank@1.0.0 score
func importedScore(hasModel bool, model, modelLength, query, queryLength, documents, documentCount, extras, extraCount uint32, result unsafe.Pointer)

func hostChat(requests []ChatRequest) (results []ChatResult) {
	abi.Use(func() {
		list := abi.LowerList(requests, lowerChatRequest)
		replies := new(abi.List[abi.Variant[wireChatReply]])
		abi.ReserveStack()
		importedChat(list.Address, list.Length, unsafe.Pointer(replies))
		results = abi.LiftList(*replies, liftChatResult)
	})
	return results
}

func hostEmbed(request EmbedRequest) (vectors [][]float32, err error) {
	if request.Purpose > Query {
		return nil, fmt.Errorf("%w: %d is no Purpose", ErrInvalid, request.Purpose)
	}
	abi.Use(func() {
		model := abi.LowerOptionalString(request.Model)
		texts := abi.LowerList(request.Texts, abi.LowerString)
		extras := abi.LowerExtras(request.Extras)
		result := new(abi.Variant[wireError])
		abi.ReserveStack()
		importedEmbed(model.IsSome, model.Value.Address, model.Value.Length, texts.Address, texts.Length,
			uint32(request.Purpose), extras.Address, extras.Length, unsafe.Pointer(result))
		if result.Case == abi.Err {
			err = liftError(abi.Payload[wireError](result))
			return
		}
		liftVector := func(vector abi.List[float32]) []float32 { return slices.Clone(vector.Items()) }
		vectors = abi.LiftList(*abi.Payload[abi.List[abi.List[float32]]](result), liftVector)
	})
	return vectors, err
}

func hostRerank(request RerankRequest) (scores []float32, err error) {
	abi.Use(func() {
		model := abi.LowerOptionalString(request.Model)
		query := abi.LowerString(request.Query)
		documents := abi.LowerList(request.Documents, abi.LowerString)
		extras := abi.LowerExtras(request.Extras)
		result := new(abi.Variant[wireError])
		abi.ReserveStack()
		importedScore(model.IsSome, model.Value.Address, model.Value.Length, query.Address, query.Length,
			documents.Address, documents.Length, extras.Address, extras.Length, unsafe.Pointer(result))
		if result.Case == abi.Err {
			err = liftError(abi.Payload[wireError](result))
			return
		}
		scores = slices.Clone(abi.Payload[abi.List[float32]](result).Items())
	})
	return scores, err
}

func lowerChatRequest(request ChatRequest) wireChatRequest {
	var stops [][2]string
	for _, text := range request.Stop {
		stops = append(stops, [2]string{"stop", text})
	}
	wire := wireChatRequest{
		model:    abi.LowerOptionalString(request.Model),
		messages: abi.LowerList(request.Messages, lowerMessage),
		tools: abi.LowerList(request.Tools, func(tool Tool) wireTool {
			return wireTool{abi.LowerString(tool.Name), abi.LowerString(tool.Description), abi.LowerString(tool.ParametersSchema)}
		}),
		maxTokens: abi.Option[uint32]{IsSome: request.MaxTokens != 0, Value: request.MaxTokens},
		extras:    abi.LowerExtras(request.Extras, stops...),
	}
	if request.JSONSchema != "" {
		wire.format.Case = 2
		*abi.Payload[abi.String](&wire.format) = abi.LowerString(request.JSONSchema)
	} else if request.JSON {
		wire.format.Case = 1
	}
	if request.Temperature != nil {
		wire.temperature = abi.Option[float32]{IsSome: true, Value: *request.Temperature}
	}
	return wire
}

func lowerMessage(message Message) wireMessage {
	return wireMessage{
		role:    abi.LowerString(message.Role),
		content: abi.LowerString(message.Content),
		toolCalls: abi.LowerList(message.ToolCalls, func(call ToolCall) wireToolCall {
			return wireToolCall{abi.LowerString(call.ID), abi.LowerString(call.Name), abi.LowerString(call.Arguments)}
		}),
		toolCallID: abi.LowerOptionalString(message.ToolCallID),
	}
}

func liftChatResult(result abi.Variant[wireChatReply]) ChatResult {
	if result.Case == abi.Err {
		return ChatResult{Err: liftError(abi.Payload[wireError](&result))}
	}
	reply := abi.Payload[wireChatReply](&result)
	return ChatResult{Reply: ChatReply{
		Text: abi.LiftOptionalString(reply.text),
		ToolCalls: abi.LiftList(reply.toolCalls, func(call wireToolCall) ToolCall {
			return ToolCall{abi.LiftString(call.id), abi.LiftString(call.name), abi.LiftString(call.arguments)}
		}),
		FinishReason: abi.LiftString(reply.finishReason),
		Extras:       abi.LiftExtras(reply.extras),
	}}
}

func liftError(wire *wireError) error {
	if plain := []error{ErrNotGranted, ErrRefused, ErrTooLong, ErrBudgetSpent}; int(wire.Case) < len(plain) {
		return plain[wire.Case]
	}
	return fmt.Errorf("%w: %s", ErrInvalid, abi.LiftString(*abi.Payload[abi.String](wire)))
}
