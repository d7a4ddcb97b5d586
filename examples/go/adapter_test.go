package main

import (
	"reflect"
	"testing"

	"longarc"
)

func TestTheLatestWriteWins(t *testing.T) {
	adapter := newAdapter()
	for _, event := range []longarc.Event{
		{EventID: "e1", Statement: longarc.Fact{Subject: "Ana", Attribute: "city", Value: "Oslo"}},
		{EventID: "e2", Statement: longarc.Fact{Subject: "Ana", Attribute: "city", Value: "Porto"}},
	} {
		if err := adapter.IngestEvent(event); err != nil {
			t.Fatal(err)
		}
	}
	for attribute, want := range map[string]longarc.Prediction{
		"city":     {Answer: "Porto", CitedEventIDs: []string{"e2"}},
		"employer": {Abstained: true},
	} {
		path := longarc.Path{Subject: "Ana", Attributes: []string{attribute}}
		got, err := adapter.Predict(longarc.Query{Request: longarc.Lookup{Path: path}})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", attribute, got, err, want)
		}
	}
}
