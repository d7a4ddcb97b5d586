//go:build wasip1

package abi

import (
	"sync"
	"unsafe"
)

// Values cross the boundary in an arena outside Go's heap. The component model forbids calls to the
// host from cabi_realloc, and an allocation on the heap may start the collector, which reads the
// clock.
var (
	arena      struct{ start, next, end uintptr }
	arenaInUse sync.Mutex
	// What is allocated while Go starts is the WASI adapter's state, which lasts for good.
	hasStarted bool
)

const smallestArena = 64 << 10

func init() { hasStarted = true }

// Go assumes that it alone grows the memory, so more of it must come from the runtime.
//
//go:linkname sbrk runtime.sbrk
func sbrk(size uintptr) unsafe.Pointer

// Use runs exchange, and then frees all that is in the arena. Its bytes stay as they are until the
// next allocation, which is how the host can still read an export's result.
func Use(exchange func()) {
	arenaInUse.Lock()
	defer func() {
		arena.next = arena.start
		arenaInUse.Unlock()
	}()
	exchange()
}

// ReserveStack makes room for cabi_realloc, which runs on top of a call to the host. Growing the
// stack in there could read the clock too.
//
//go:noinline
func ReserveStack() {
	var room [4 << 10]byte
	touch(room[:])
}

//go:noinline
func touch(room []byte) { room[0] = 1 }

//go:wasmexport cabi_realloc
func realloc(old, oldSize, align, size uint32) uint32 {
	address := allocate(uintptr(size), uintptr(align))
	if kept := min(oldSize, size); kept > 0 {
		copy(List[byte]{address, kept}.Items(), List[byte]{old, kept}.Items())
	}
	return address
}

func allocate(size, align uintptr) uint32 {
	if !hasStarted {
		return uint32(grow(size))
	}
	address := (arena.next + align - 1) &^ (align - 1)
	if address == 0 || address+size > arena.end {
		// The old block still holds live values. Doubling bounds all that is left behind this way.
		length := max(smallestArena, size, 2*(arena.end-arena.start))
		address = grow(length)
		arena.start, arena.end = address, address+length
	}
	arena.next = address + size
	return uint32(address)
}

// grow returns whole pages, which suit any alignment.
func grow(size uintptr) uintptr {
	block := sbrk(size)
	if block == nil {
		panic("out of memory")
	}
	return uintptr(block)
}
