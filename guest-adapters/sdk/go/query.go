package longarc

import "time"

// Query is one thing that the memory is asked.
type Query struct {
	KnownAt  time.Time // when it is asked; later events have not been delivered
	AsOf     time.Time // the moment that it asks about
	Audience Audience
	Policy   Policy
	Text     string
	Request  Request // what Text asks, on the structured track; otherwise nil
	Extras   Extras
}

// WantsContext reports whether the host's reader model will answer from the prediction's Context.
func (query Query) WantsContext() bool {
	return query.Extras["reader"] == "true"
}

// Audience is who will read an answer. The zero value is the user.
type Audience struct {
	Kind   AudienceKind
	Person string // the name, for AudiencePerson
}

// AudienceKind tells the owner of the memory from others.
type AudienceKind uint8

const (
	AudienceUser       AudienceKind = iota // the owner of the memory
	AudiencePerson                         // another person, by name
	AudienceUnverified                     // someone whose identity is not known
)

// Policy says whether archived facts are in view.
type Policy uint8

const (
	Active Policy = iota // they are not
	Audit                // they are, for the user
)

// Request is a [Lookup], [Elapsed], [NextAnniversary], [LocalTime], [Act] or [OtherRequest].
type Request interface{ isRequest() }

func (Lookup) isRequest()          {}
func (Elapsed) isRequest()         {}
func (NextAnniversary) isRequest() {}
func (LocalTime) isRequest()       {}
func (Act) isRequest()             {}
func (OtherRequest) isRequest()    {}

// Path is a chain of attributes: Ana, then manager, then city.
type Path struct {
	Subject    string
	Attributes []string // the value of each is the subject of the next
}

// Milestone is the moment at which a subject's attribute took a value.
type Milestone struct {
	Subject   string
	Attribute string
	Value     string
}

// Lookup asks for the value at the end of a path.
type Lookup struct {
	Path Path
	When *Milestone // if not nil, it replaces the query's AsOf
}

// Elapsed asks for the whole units from the date that Since leads to until AsOf.
type Elapsed struct {
	Since Path
	Unit  CalendarUnit
}

// CalendarUnit is a unit of elapsed time.
type CalendarUnit uint8

const (
	Days CalendarUnit = iota
	Months
	Years
)

// NextAnniversary asks for the first anniversary, on or after AsOf, of the date that Path leads to.
type NextAnniversary struct{ Path Path }

// LocalTime asks for AsOf at the UTC offset, such as +05:45, that Path leads to.
type LocalTime struct{ Path Path }

// Act asks what to do today about a date that may call for contacting a person.
type Act struct {
	Person    string
	Attribute string // the person's attribute that holds the date
	Yearly    bool   // whether the date's anniversaries count too
}

// OtherRequest is a kind of request that this version of the SDK has no type for.
type OtherRequest struct{ Extras Extras }
