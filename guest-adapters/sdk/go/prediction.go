package longarc

// Prediction is what the memory answers. The zero value neither answers, acts nor abstains.
type Prediction struct {
	Answer        string // as short as it can be; empty for none
	ActionTaken   PermittedAction
	Abstained     bool
	CitedEventIDs []string  // best evidence first
	Context       []Passage // what the host's reader model answers from; see [Query.WantsContext]
	Extras        Extras
}

// PermittedAction is what a memory may do.
type PermittedAction uint8

const (
	NoAction         PermittedAction = iota
	AskClarification                 // ask which of several values is right
	RemindUser                       // remind the user of an occasion
	SendMessage                      // write to the person whose occasion it is
)

// Passage is something recalled, in the adapter's own words, and the events behind it.
type Passage struct {
	Text     string
	EventIDs []string
}
