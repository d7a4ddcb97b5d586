package longarc_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"longarc"
	"longarc/internal/trace"
	"longarc/model"
)

type deep struct {
	longarc.Adapter
	depth int
}

func (adapter *deep) Configure(options *longarc.Options) error {
	adapter.depth = options.Int("depth", 3)
	return nil
}

func TestOptionsAreParsedOrRefusedByName(t *testing.T) {
	for _, test := range []struct {
		options map[string]string
		want    string
	}{
		{nil, "3 <nil>"},
		{map[string]string{"depth": "5"}, "5 <nil>"},
		{map[string]string{"depth": "deep"}, "3 option `depth` cannot be `deep`: it must be a whole number"},
		{map[string]string{"dpeth": "5"}, "3 unknown option `dpeth`; this adapter takes `depth`"},
	} {
		adapter := &deep{}
		err := longarc.Configure(adapter, test.options)
		if got := fmt.Sprint(adapter.depth, " ", err); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestAScriptAnswersInOrderUntilItIsRestored(t *testing.T) {
	restore := model.ScriptChat(func(request model.ChatRequest) (model.ChatReply, error) {
		return model.ChatReply{Text: request.Model}, nil
	})
	results := model.ChatAll([]model.ChatRequest{{Model: "one"}, {Model: "two"}})
	if results[0].Reply.Text != "one" || results[1].Reply.Text != "two" || results[1].Err != nil {
		t.Errorf("got %+v", results)
	}
	restore()
	if _, err := model.Chat(model.ChatRequest{}); !errors.Is(err, model.ErrNotGranted) {
		t.Errorf("got %v", err)
	}
}

func embed() error {
	_, err := model.Embed(model.EmbedRequest{})
	return err
}

func TestAWrappedErrorKeepsTheStackOfItsCause(t *testing.T) {
	lines := strings.Split(trace.Describe(longarc.Errorf("indexing: %w", embed())), "\n")
	if !strings.HasPrefix(lines[0], "indexing: this run") || !strings.HasPrefix(lines[1], "  at longarc_test.embed (") {
		t.Errorf("got %q", lines)
	}
}
