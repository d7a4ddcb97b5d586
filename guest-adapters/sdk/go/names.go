package longarc

import "strconv"

// String returns the name that datasets use, such as "user".
func (role Role) String() string {
	return nameOf(role, "user", "assistant", "person", "external")
}

// String returns the name that datasets use, such as "open".
func (sensitivity Sensitivity) String() string {
	return nameOf(sensitivity, "open", "personal", "restricted")
}

// String returns the name that datasets use, such as "archive".
func (mode DeletionMode) String() string {
	return nameOf(mode, "archive", "restore", "erase")
}

// String returns the name that datasets use, such as "unverified".
func (kind AudienceKind) String() string {
	return nameOf(kind, "user", "person", "unverified")
}

// String returns the name that datasets use, such as "active".
func (policy Policy) String() string {
	return nameOf(policy, "active", "audit")
}

// String returns the name that datasets use, such as "days".
func (unit CalendarUnit) String() string {
	return nameOf(unit, "days", "months", "years")
}

// String returns the name that datasets use, such as "no_action".
func (action PermittedAction) String() string {
	return nameOf(action, "no_action", "ask_clarification", "remind_user", "send_message")
}

func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}
