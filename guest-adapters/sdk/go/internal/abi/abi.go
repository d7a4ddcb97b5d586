//go:build wasip1

// Package abi holds the building blocks of the component model's canonical ABI.
//
// Go lays out a struct as that ABI lays out a record, so each WIT type is mirrored by a struct of
// these. Lifting copies a value out of the arena, and lowering copies one into it.
package abi

import (
	"maps"
	"slices"
	"strings"
	"unsafe"
)

// List is list<T>.
type List[T any] struct{ Address, Length uint32 }

// String is string.
type String = List[byte]

// Extras is list<tuple<string, string>>.
type Extras = List[[2]String]

// Option is option<T>.
type Option[T any] struct {
	IsSome bool
	Value  T
}

// Variant is a variant or a result. Widest is its largest case, which must also be the most
// strictly aligned.
type Variant[Widest any] struct {
	Case    uint8
	payload Widest
}

// The cases of a result.
const (
	Ok uint8 = iota
	Err
)

// Payload views a variant's payload as that of one case.
func Payload[T, Widest any](variant *Variant[Widest]) *T {
	return (*T)(unsafe.Pointer(&variant.payload))
}

// NewVariant makes a variant in the arena.
func NewVariant[Widest, T any](which uint8, payload T) unsafe.Pointer {
	variant := &newList[Variant[Widest]](1).Items()[0]
	variant.Case = which
	*Payload[T](variant) = payload
	return unsafe.Pointer(variant)
}

// Items views the list in place.
func (list List[T]) Items() []T {
	if list.Length == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Add(nil, list.Address)), list.Length)
}

func newList[T any](length int) List[T] {
	var item T
	return List[T]{allocate(uintptr(length)*unsafe.Sizeof(item), unsafe.Alignof(item)), uint32(length)}
}

// LiftList returns nil for an empty list.
func LiftList[Wire, T any](list List[Wire], lift func(Wire) T) []T {
	items := slices.Grow([]T(nil), int(list.Length))
	for _, item := range list.Items() {
		items = append(items, lift(item))
	}
	return items
}

func LowerList[T, Wire any](items []T, lower func(T) Wire) List[Wire] {
	list := newList[Wire](len(items))
	for index, item := range items {
		list.Items()[index] = lower(item)
	}
	return list
}

func LiftString(text String) string {
	return string(text.Items())
}

// LowerString mends bad UTF-8, as from a slice through a character, at which the host would trap.
func LowerString(text string) String {
	text = strings.ToValidUTF8(text, "\uFFFD")
	list := newList[byte](len(text))
	copy(list.Items(), text)
	return list
}

// LiftOptionalString returns "" for none.
func LiftOptionalString(text Option[String]) string {
	if !text.IsSome {
		return ""
	}
	return LiftString(text.Value)
}

// LowerOptionalString takes "" as none.
func LowerOptionalString(text string) Option[String] {
	return Option[String]{text != "", LowerString(text)}
}

// LiftExtras returns nil for no extras. Of a repeated name, the last value counts.
func LiftExtras(list Extras) map[string]string {
	if list.Length == 0 {
		return nil
	}
	extras := make(map[string]string, list.Length)
	for _, pair := range list.Items() {
		extras[LiftString(pair[0])] = LiftString(pair[1])
	}
	return extras
}

// LowerExtras puts pairs first, whose names may repeat. It sorts the rest by name, so that equal
// requests look equal to the recording.
func LowerExtras(extras map[string]string, pairs ...[2]string) Extras {
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		pairs = append(pairs, [2]string{name, extras[name]})
	}
	return LowerList(pairs, func(pair [2]string) [2]String {
		return [2]String{LowerString(pair[0]), LowerString(pair[1])}
	})
}
