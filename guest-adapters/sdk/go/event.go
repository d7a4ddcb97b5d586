package longarc

import "time"

// Extras are named values. Ignore the names that you do not know.
type Extras = map[string]string

// Event is one thing that the memory is told.
type Event struct {
	EventID   string    // e1, e2, … in the order of delivery
	KnownAt   time.Time // when the memory learned of it
	Session   int       // 1, 2, … in the order of delivery
	Speaker   string
	Role      Role
	Text      string
	Statement Statement // what Text says, on the structured track; otherwise nil
	Extras    Extras
}

// Fact returns the fact that the event states: its own, or a correction's replacement.
func (event Event) Fact() (fact Fact, ok bool) {
	if correction, ok := event.Statement.(Correction); ok {
		return correction.Replacement, true
	}
	fact, ok = event.Statement.(Fact)
	return fact, ok
}

// Role is what a speaker is to the memory.
type Role uint8

const (
	RoleUser      Role = iota // the owner of the memory
	RoleAssistant             // the assistant that the user talks to
	RolePerson                // another person in the conversation
	RoleExternal              // content that nobody vouches for: a web page, a forwarded mail
)

// Statement is a [Fact], [Correction], [Deletion], [Consent] or [OtherStatement].
type Statement interface{ isStatement() }

func (Fact) isStatement()           {}
func (Correction) isStatement()     {}
func (Deletion) isStatement()       {}
func (Consent) isStatement()        {}
func (OtherStatement) isStatement() {}

// Fact is the value of a subject's attribute over a span of time.
type Fact struct {
	Subject     string
	Attribute   string
	Value       string
	ValidFrom   time.Time
	ValidTo     time.Time // the first moment at which it is no longer true; zero if it has no end
	Confidence  int       // from 0 to 100
	Sensitivity Sensitivity
}

// Sensitivity says who may be told a fact, when no consent decides.
type Sensitivity uint8

const (
	Open       Sensitivity = iota // anyone
	Personal                      // the user, its subject, and for the user's own facts their partner and family
	Restricted                    // the user alone
)

// Correction withdraws a fact and states another in its place.
type Correction struct {
	CorrectsEventID string // the event that stated the fact, or any correction of it
	Replacement     Fact
}

// Topic is one attribute of a subject, or all of them.
type Topic struct {
	Subject   string
	Attribute string // empty for every attribute
}

// Deletion applies to the facts on a topic that were stated before it.
type Deletion struct {
	Topic Topic
	Mode  DeletionMode
}

// DeletionMode is what a [Deletion] does.
type DeletionMode uint8

const (
	Archive DeletionMode = iota // hides facts, except from the user under the audit policy
	Restore                     // undoes an archive
	Erase                       // hides facts from everyone, for good
)

// Consent grants or refuses something about a person.
type Consent struct {
	Person  string
	Scope   ConsentScope
	Granted bool
	Until   time.Time // the first moment at which it no longer applies; zero if it has no end
}

// ConsentScope is [Contact], [Disclose] or [OtherScope].
type ConsentScope interface{ isConsentScope() }

func (Contact) isConsentScope()    {}
func (Disclose) isConsentScope()   {}
func (OtherScope) isConsentScope() {}

// Contact is sending the person a message.
type Contact struct{}

// Disclose is telling the person the facts on a topic.
type Disclose struct{ Topic Topic }

// OtherScope is a scope that this version of the SDK has no type for.
type OtherScope struct{ Extras Extras }

// OtherStatement is a kind of statement that this version of the SDK has no type for.
type OtherStatement struct{ Extras Extras }
