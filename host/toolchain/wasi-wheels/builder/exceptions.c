/* componentize-py's C++ library has no exceptions, so a `throw` traps. */

#pragma GCC visibility push(hidden)

void *__cxa_allocate_exception(unsigned long size) { __builtin_trap(); }

void __cxa_throw(void *exception, void *type, void *destructor) { __builtin_trap(); }
