package longarc

import (
	"errors"
	"fmt"
	"unsafe"

	"longarc/internal/abi"
	"longarc/internal/trace"
)

//go:wasmexport longarc:adapter/lifecycle@1.0.0#configure
func configure(address, length uint32) unsafe.Pointer {
	var values map[string]string
	abi.Use(func() { values = abi.LiftExtras(abi.Extras{Address: address, Length: length}) })
	return lowerOutcome(serve(func(adapter Adapter) error { return Configure(adapter, values) }))
}

//go:wasmexport longarc:adapter/memory@1.0.0#ingest-event
func ingestEvent(argument unsafe.Pointer) unsafe.Pointer {
	var event Event
	abi.Use(func() { event = (*wireEvent)(argument).lift() })
	return lowerOutcome(serve(func(adapter Adapter) error { return adapter.IngestEvent(event) }))
}

//go:wasmexport longarc:adapter/lifecycle@1.0.0#consolidate
func consolidate() unsafe.Pointer {
	return lowerOutcome(serve(func(adapter Adapter) error {
		if consolidator, ok := adapter.(Consolidator); ok {
			return consolidator.Consolidate()
		}
		return nil
	}))
}

//go:wasmexport longarc:adapter/memory@1.0.0#predict
func predict(argument unsafe.Pointer) (result unsafe.Pointer) {
	var query Query
	abi.Use(func() { query = (*wireQuery)(argument).lift() })
	var prediction Prediction
	err := serve(func(adapter Adapter) (err error) {
		prediction, err = adapter.Predict(query)
		if err == nil && prediction.ActionTaken > SendMessage {
			err = fmt.Errorf("ActionTaken is %v, which is no PermittedAction", prediction.ActionTaken)
		}
		return err
	})
	if err != nil {
		return lowerOutcome(err)
	}
	abi.Use(func() { result = abi.NewVariant[wirePrediction](abi.Ok, lowerPrediction(prediction)) })
	return result
}

// serve calls the exported adapter, and turns a panic into an error.
func serve(call func(Adapter) error) (err error) {
	if exported == nil {
		return errors.New("there is no adapter; call longarc.Export from an init function")
	}
	defer func() {
		if reason := recover(); reason != nil {
			err = Errorf("panic: %v", reason)
		}
	}()
	return call(exported)
}

// lowerOutcome makes a result<_, string>. An error's layout is also that of
// result<prediction, string>, for whose size it leaves room.
func lowerOutcome(err error) (result unsafe.Pointer) {
	which, message := abi.Ok, ""
	if err != nil {
		which, message = abi.Err, trace.Describe(err)
	}
	abi.Use(func() { result = abi.NewVariant[wirePrediction](which, abi.LowerString(message)) })
	return result
}

type wirePrediction struct {
	answer        abi.Option[abi.String]
	actionTaken   PermittedAction
	abstained     bool
	citedEventIDs abi.List[abi.String]
	context       abi.List[wirePassage]
	extras        abi.Extras
}

type wirePassage struct {
	text     abi.String
	eventIDs abi.List[abi.String]
}

func lowerPrediction(prediction Prediction) wirePrediction {
	return wirePrediction{
		answer:        abi.LowerOptionalString(prediction.Answer),
		actionTaken:   prediction.ActionTaken,
		abstained:     prediction.Abstained,
		citedEventIDs: abi.LowerList(prediction.CitedEventIDs, abi.LowerString),
		context: abi.LowerList(prediction.Context, func(passage Passage) wirePassage {
			return wirePassage{abi.LowerString(passage.Text), abi.LowerList(passage.EventIDs, abi.LowerString)}
		}),
		extras: abi.LowerExtras(prediction.Extras),
	}
}
