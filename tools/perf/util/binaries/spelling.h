/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A C++ function has two spellings: shop::total, which perf shows by default,
 * and shop::total(int), which it shows with -v. Options select functions by
 * comparing names, so a function that the user has named gets that spelling.
 */
#ifndef __PERF_BINARIES_SPELLING_H
#define __PERF_BINARIES_SPELLING_H

#include <stdbool.h>

struct strlist;

/* Call these before any symbol is loaded. They take NULL, and return 0 or -ENOMEM. */
int spelling__keep(const char *name);
int spelling__keep_all(struct strlist *names);

/* Returns the name to show, which the caller frees, or NULL if @demangle does. */
char *spelling__demangle(const char *mangled,
			 char *(*demangle)(const char *mangled, bool params, bool modifiers));

#endif /* __PERF_BINARIES_SPELLING_H */
