/* WebAssembly has no floating-point flags. These stand in for the ones that code raises itself, by
   which NumPy reports a singular matrix or an integer's division by zero. */

#ifndef LONGARC_FENV_H
#define LONGARC_FENV_H

#include_next <fenv.h>

#define FE_INVALID 1
#define FE_DIVBYZERO 2
#define FE_OVERFLOW 4
#define FE_UNDERFLOW 8

/* Weak and visible, so that all the extensions of a component share one. */
__attribute__((weak, visibility("default"))) int longarc_float_flags;

static inline int longarc_feraiseexcept(int flags) {
    longarc_float_flags |= flags;
    return 0;
}

static inline int longarc_feclearexcept(int flags) {
    longarc_float_flags &= ~flags;
    return 0;
}

#define feraiseexcept longarc_feraiseexcept
#define feclearexcept longarc_feclearexcept
#define fetestexcept(flags) (longarc_float_flags & (flags))

#endif
