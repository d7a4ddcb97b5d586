// Does what a query's text names, to show what crosses the SDK.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"longarc"
	"longarc/model"
)

type probe struct {
	greeting     string
	events       []longarc.Event
	consolidated int
}

func (probe *probe) Configure(options *longarc.Options) error {
	probe.greeting = options.String("greeting", "hello")
	return nil
}

func (probe *probe) IngestEvent(event longarc.Event) error {
	probe.events = append(probe.events, event)
	return nil
}

func (probe *probe) Consolidate() error {
	probe.consolidated = len(probe.events)
	return nil
}

func (probe *probe) Predict(query longarc.Query) (longarc.Prediction, error) {
	var lines []string
	switch query.Text {
	case "events":
		for _, event := range probe.events {
			lines = append(lines, fmt.Sprintf("%T %+v", event.Statement, event))
			if consent, ok := event.Statement.(longarc.Consent); ok {
				lines = append(lines, fmt.Sprintf("  %T", consent.Scope))
			}
		}
	case "query":
		if lookup, ok := query.Request.(longarc.Lookup); ok && lookup.When != nil {
			lines = append(lines, fmt.Sprintf("%+v when %+v", lookup.Path, *lookup.When))
		} else {
			lines = append(lines, fmt.Sprintf("%T %+v", query.Request, query))
		}
	case "crash":
		stumble(probe.events)
	case "misfit":
		return longarc.Prediction{ActionTaken: 9}, nil
	case "chat":
		return chat()
	case "embed":
		vectors, err := model.Embed(model.EmbedRequest{Texts: []string{"a", "bb"}, Purpose: model.Query})
		return longarc.Prediction{Answer: strings.ReplaceAll(fmt.Sprint(vectors), " ", ",")}, err
	case "rerank":
		scores, err := model.Rerank(model.RerankRequest{Query: "qq", Documents: []string{"a", "bbb"}})
		return longarc.Prediction{Answer: strings.ReplaceAll(fmt.Sprint(scores), " ", ",")}, err
	case "world":
		fmt.Println("printed")
		_, err := os.ReadFile("every-type.json")
		lines = append(lines, fmt.Sprint(time.Now().Unix(), " ", err == nil))
	default:
		runtime.GC()
		return longarc.Prediction{
			Answer:        fmt.Sprint(probe.greeting, " ", probe.consolidated, " ", "é"[:1]),
			ActionTaken:   longarc.RemindUser,
			Abstained:     true,
			CitedEventIDs: []string{"e3", probe.events[0].EventID},
			Context:       []longarc.Passage{{Text: "recalled", EventIDs: []string{"e2"}}},
			Extras:        longarc.Extras{"name": "value"},
		}, nil
	}
	return longarc.Prediction{Answer: strings.Join(lines, "\n")}, nil
}

func stumble(events []longarc.Event) {
	fmt.Println(events[len(events)])
}

func chat() (longarc.Prediction, error) {
	temperature := float32(0.5)
	request := model.ChatRequest{
		Messages:    []model.Message{model.System("Be brief."), model.User("Where?")},
		JSONSchema:  `{"type":"object"}`,
		Tools:       []model.Tool{{Name: "search", Description: "Finds.", ParametersSchema: `{"type":"object"}`}},
		MaxTokens:   7,
		Temperature: &temperature,
		Stop:        []string{".", "!"},
		Extras:      longarc.Extras{"seed": "3"},
	}
	reply, err := model.Chat(request)
	if err != nil {
		return longarc.Prediction{}, fmt.Errorf("asking: %w", err)
	}
	request.Messages = append(request.Messages, reply.Message(), reply.ToolCalls[0].Result("Porto"))
	results := model.ChatAll([]model.ChatRequest{request, {Model: "unknown", Messages: request.Messages}, {}})
	answer := fmt.Sprint(reply.FinishReason, " ", len(results[0].Reply.Text), " ",
		errors.Is(results[1].Err, model.ErrNotGranted), " ", errors.Is(results[2].Err, model.ErrInvalid))
	return longarc.Prediction{Answer: answer}, nil
}

func init() { longarc.Export(&probe{}) }

func main() {}
