package longarc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Options are the --option NAME=VALUE pairs of a run. Each getter returns its fallback if the
// option was not given. A value that does not parse stops the run once Configure has returned.
type Options struct {
	values map[string]string
	asked  []string
	err    error
}

// Configure gives an adapter its options as the host does, which is of use in tests.
func Configure(adapter Adapter, values map[string]string) error {
	options := &Options{values: values}
	if configurer, ok := adapter.(Configurer); ok {
		if err := configurer.Configure(options); err != nil && options.err == nil {
			return err
		}
	}
	return options.finish()
}

// String returns an option as it was given.
func (options *Options) String(name, fallback string) string {
	return take(options, name, fallback, "text", func(text string) (string, error) { return text, nil })
}

// Int returns an option that is a whole number.
func (options *Options) Int(name string, fallback int) int {
	return take(options, name, fallback, "a whole number", strconv.Atoi)
}

// Float returns an option that is a number.
func (options *Options) Float(name string, fallback float64) float64 {
	parse := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	return take(options, name, fallback, "a number", parse)
}

// Bool returns an option that is true or false.
func (options *Options) Bool(name string, fallback bool) bool {
	return take(options, name, fallback, "true or false", strconv.ParseBool)
}

// All returns every option, so that none counts as unknown.
func (options *Options) All() map[string]string {
	options.asked = slices.AppendSeq(options.asked, maps.Keys(options.values))
	return maps.Clone(options.values)
}

func take[T any](options *Options, name string, fallback T, kind string, parse func(string) (T, error)) T {
	options.asked = append(options.asked, name)
	text, given := options.values[name]
	if !given {
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		options.err = fmt.Errorf("option `%s` cannot be `%s`: it must be %s", name, text, kind)
		return fallback
	}
	return value
}

func (options *Options) finish() error {
	if options.err != nil {
		return options.err
	}
	known := "no options"
	if len(options.asked) > 0 {
		known = "`" + strings.Join(options.asked, "`, `") + "`"
	}
	for _, name := range slices.Sorted(maps.Keys(options.values)) {
		if !slices.Contains(options.asked, name) {
			return fmt.Errorf("unknown option `%s`; this adapter takes %s", name, known)
		}
	}
	return nil
}
