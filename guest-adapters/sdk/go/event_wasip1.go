package longarc

import (
	"time"

	"longarc/internal/abi"
)

// Each wire type mirrors a type in wit/adapter.wit, field for field and case for case.

type wireInstant int64

func (wire wireInstant) lift() time.Time {
	return time.UnixMilli(int64(wire)).UTC()
}

// liftOptional returns the zero value for none.
func liftOptional[Wire, T any](option abi.Option[Wire], lift func(Wire) T) (value T) {
	if option.IsSome {
		return lift(option.Value)
	}
	return value
}

type wireEvent struct {
	eventID   abi.String
	knownAt   wireInstant
	session   uint32
	speaker   abi.String
	role      Role
	text      abi.String
	statement abi.Option[abi.Variant[wireCorrection]]
	extras    abi.Extras
}

func (wire *wireEvent) lift() Event {
	return Event{
		EventID:   abi.LiftString(wire.eventID),
		KnownAt:   wire.knownAt.lift(),
		Session:   int(wire.session),
		Speaker:   abi.LiftString(wire.speaker),
		Role:      wire.role,
		Text:      abi.LiftString(wire.text),
		Statement: liftOptional(wire.statement, liftStatement),
		Extras:    abi.LiftExtras(wire.extras),
	}
}

func liftStatement(wire abi.Variant[wireCorrection]) Statement {
	switch wire.Case {
	case 0:
		return abi.Payload[wireFact](&wire).lift()
	case 1:
		correction := abi.Payload[wireCorrection](&wire)
		return Correction{abi.LiftString(correction.correctsEventID), correction.replacement.lift()}
	case 2:
		deletion := abi.Payload[wireDeletion](&wire)
		return Deletion{deletion.topic.lift(), deletion.mode}
	case 3:
		return abi.Payload[wireConsent](&wire).lift()
	default:
		return OtherStatement{abi.LiftExtras(*abi.Payload[abi.Extras](&wire))}
	}
}

type wireFact struct {
	subject, attribute, value abi.String
	validFrom                 wireInstant
	validTo                   abi.Option[wireInstant]
	confidence                uint8
	sensitivity               Sensitivity
}

func (wire *wireFact) lift() Fact {
	return Fact{
		Subject:     abi.LiftString(wire.subject),
		Attribute:   abi.LiftString(wire.attribute),
		Value:       abi.LiftString(wire.value),
		ValidFrom:   wire.validFrom.lift(),
		ValidTo:     liftOptional(wire.validTo, wireInstant.lift),
		Confidence:  int(wire.confidence),
		Sensitivity: wire.sensitivity,
	}
}

type wireCorrection struct {
	correctsEventID abi.String
	replacement     wireFact
}

type wireTopic struct {
	subject   abi.String
	attribute abi.Option[abi.String]
}

func (wire *wireTopic) lift() Topic {
	return Topic{abi.LiftString(wire.subject), abi.LiftOptionalString(wire.attribute)}
}

type wireDeletion struct {
	topic wireTopic
	mode  DeletionMode
}

type wireConsent struct {
	person  abi.String
	scope   abi.Variant[wireTopic]
	granted bool
	until   abi.Option[wireInstant]
}

func (wire *wireConsent) lift() Consent {
	var scope ConsentScope
	switch wire.scope.Case {
	case 0:
		scope = Contact{}
	case 1:
		scope = Disclose{abi.Payload[wireTopic](&wire.scope).lift()}
	default:
		scope = OtherScope{abi.LiftExtras(*abi.Payload[abi.Extras](&wire.scope))}
	}
	return Consent{abi.LiftString(wire.person), scope, wire.granted, liftOptional(wire.until, wireInstant.lift)}
}
