package longarc

import "longarc/internal/abi"

type wireQuery struct {
	knownAt, asOf wireInstant
	audience      abi.Variant[abi.String]
	policy        Policy
	text          abi.String
	request       abi.Option[abi.Variant[wireLookup]]
	extras        abi.Extras
}

func (wire *wireQuery) lift() Query {
	audience := Audience{Kind: AudienceKind(wire.audience.Case)}
	if audience.Kind == AudiencePerson {
		audience.Person = abi.LiftString(*abi.Payload[abi.String](&wire.audience))
	}
	return Query{
		KnownAt:  wire.knownAt.lift(),
		AsOf:     wire.asOf.lift(),
		Audience: audience,
		Policy:   wire.policy,
		Text:     abi.LiftString(wire.text),
		Request:  liftOptional(wire.request, liftRequest),
		Extras:   abi.LiftExtras(wire.extras),
	}
}

func liftRequest(wire abi.Variant[wireLookup]) Request {
	switch wire.Case {
	case 0:
		lookup := abi.Payload[wireLookup](&wire)
		return Lookup{lookup.path.lift(), liftOptional(lookup.when, wireMilestone.lift)}
	case 1:
		elapsed := abi.Payload[wireElapsed](&wire)
		return Elapsed{elapsed.since.lift(), elapsed.unit}
	case 2:
		return NextAnniversary{abi.Payload[wirePath](&wire).lift()}
	case 3:
		return LocalTime{abi.Payload[wirePath](&wire).lift()}
	case 4:
		occasion := abi.Payload[wireOccasion](&wire)
		return Act{abi.LiftString(occasion.person), abi.LiftString(occasion.attribute), occasion.yearly}
	default:
		return OtherRequest{abi.LiftExtras(*abi.Payload[abi.Extras](&wire))}
	}
}

type wirePath struct {
	subject    abi.String
	attributes abi.List[abi.String]
}

func (wire *wirePath) lift() Path {
	return Path{abi.LiftString(wire.subject), abi.LiftList(wire.attributes, abi.LiftString)}
}

type wireMilestone struct{ subject, attribute, value abi.String }

func (wire wireMilestone) lift() *Milestone {
	return &Milestone{abi.LiftString(wire.subject), abi.LiftString(wire.attribute), abi.LiftString(wire.value)}
}

type wireLookup struct {
	path wirePath
	when abi.Option[wireMilestone]
}

type wireElapsed struct {
	since wirePath
	unit  CalendarUnit
}

type wireOccasion struct {
	person, attribute abi.String
	yearly            bool
}
