// Package longarc lets you write a memory adapter for longarc-host.
//
// Implement [Adapter] and pass it to [Export]. The host tells it each [Event] in order, then asks a
// [Query] and takes a [Prediction]. An adapter is an ordinary type, so its tests need no
// WebAssembly. Package [longarc/model] calls the models that a run grants.
//
// Whatever the adapter prints goes to the log that the host keeps for each query. Times are in UTC,
// to the millisecond; for [time.LoadLocation], import time/tzdata.
package longarc

import (
	"fmt"

	"longarc/internal/trace"
)

// Adapter is a memory. It may also be a [Configurer] and a [Consolidator].
type Adapter interface {
	// IngestEvent is called for each event, in the order in which they became known. An error
	// fails every query that sees this event.
	IngestEvent(event Event) error

	// Predict runs on a throwaway copy of the adapter, so whatever it changes is lost. An error
	// fails this query alone.
	Predict(query Query) (Prediction, error)
}

// Configurer is an [Adapter] that takes options.
type Configurer interface {
	// Configure is called once, before the first event. An option that it does not ask for stops
	// the run as unknown.
	Configure(options *Options) error
}

// Consolidator is an [Adapter] that prepares for queries.
type Consolidator interface {
	// Consolidate is called between the last visible event and Predict: the place to build an
	// index. Later events do not see its effects.
	Consolidate() error
}

var exported Adapter

// Export makes adapter the component's adapter. Call it from an init function, because main never
// runs. The host starts the program anew for each scenario.
func Export(adapter Adapter) {
	exported = adapter
}

// Errorf is [fmt.Errorf] with a stack trace, which the host shows as it does a panic's. The trace
// survives wrapping with %w.
func Errorf(format string, arguments ...any) error {
	return trace.Attach(fmt.Errorf(format, arguments...))
}
