// Package trace gives errors a stack trace, and writes them out for the host.
package trace

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

const maxFrames = 64

type traced struct {
	error
	callers []uintptr
}

func (err *traced) Unwrap() error { return err.error }

// Attach adds the current stack to an error that has none, and so keeps the one nearest its cause.
func Attach(err error) error {
	if err == nil || errors.As(err, new(*traced)) {
		return err
	}
	callers := make([]uintptr, maxFrames)
	return &traced{err, callers[:runtime.Callers(0, callers)]}
}

// Describe returns the message, and then the frames that are neither Go's runtime nor the SDK.
func Describe(err error) string {
	// Error packages that keep a stack of their own print it for %+v.
	description := fmt.Sprintf("%+v", err)
	var origin *traced
	if !errors.As(err, &origin) {
		return description
	}
	frames := runtime.CallersFrames(origin.callers)
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !isPlumbing(frame.Function) {
			description += fmt.Sprintf("\n  at %s (%s:%d)", frame.Function, frame.File, frame.Line)
		}
	}
	return description
}

func isPlumbing(function string) bool {
	for _, prefix := range []string{"runtime.", "longarc.", "longarc/", "longarc:"} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return function == ""
}
