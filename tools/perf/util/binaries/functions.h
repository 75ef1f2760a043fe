/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the function around an address. A stripped file has few symbols, but
 * its table for unwinding still says where each function starts.
 */
#ifndef __PERF_BINARIES_FUNCTIONS_H
#define __PERF_BINARIES_FUNCTIONS_H

#include <stdbool.h>
#include <linux/types.h>

struct machine;
struct map;
struct symbol;

/* The offsets are those by which perf keys symbols. */
struct function_extent {
	u64		start, end;
	struct symbol	*symbol;	/* NULL if it has no name */
};

/* Code of which nothing is known gets a start of 0, which no function has. */
struct function_extent map__function_at(struct map *map, struct machine *machine, u64 offset);

/* Returns true for longjmp() and the runtime of exceptions, which leave their callers' frames. */
bool function_name__is_unwinder(const char *name);

/* Returns true for the rarely run part of a function that the compiler has moved away. */
bool function_name__is_cold(const char *name);

#endif /* __PERF_BINARIES_FUNCTIONS_H */
