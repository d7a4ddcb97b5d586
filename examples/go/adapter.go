// A memory in which the latest write wins. It knows nothing of time, authority or privacy, so there
// is plenty to improve. `go doc -all longarc` describes the SDK.
package main

import "longarc"

type key struct{ subject, attribute string }

type write struct{ value, eventID string }

type latestWriteWins struct {
	latest map[key]write
}

func newAdapter() *latestWriteWins {
	return &latestWriteWins{latest: map[key]write{}}
}

// IngestEvent is called for each event, in the order in which they became known.
func (memory *latestWriteWins) IngestEvent(event longarc.Event) error {
	// event.Text is always there; event.Statement, and so a fact, only on the structured track.
	if fact, ok := event.Fact(); ok {
		memory.latest[key{fact.Subject, fact.Attribute}] = write{fact.Value, event.EventID}
	}
	return nil
}

// Predict is called on a throwaway copy, which has seen only the events known when the query is
// asked.
func (memory *latestWriteWins) Predict(query longarc.Query) (longarc.Prediction, error) {
	lookup, ok := query.Request.(longarc.Lookup)
	if !ok {
		return longarc.Prediction{Abstained: true}, nil
	}
	// A path such as Ana, manager, city: each value is the subject of the next step.
	value := lookup.Path.Subject
	var evidence []string
	for _, attribute := range lookup.Path.Attributes {
		found, ok := memory.latest[key{value, attribute}]
		if !ok {
			return longarc.Prediction{Abstained: true}, nil
		}
		value = found.value
		evidence = append(evidence, found.eventID)
	}
	return longarc.Prediction{Answer: value, CitedEventIDs: evidence}, nil
}

// The host starts the program anew for each scenario.
func init() { longarc.Export(newAdapter()) }

// Go requires a main function, but a component never runs it.
func main() {}
