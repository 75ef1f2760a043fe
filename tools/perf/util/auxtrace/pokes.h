/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The changes that the kernel has made to its own code, from TEXT_POKE records.
 *
 * Version N of the kernel's code is its files with the first N pokes on top.
 * Every version can be read at any time, by any thread.
 */
#ifndef __PERF_AUXTRACE_POKES_H
#define __PERF_AUXTRACE_POKES_H

#include "util/alloc/arena.h"
#include "history.h"

struct itrace_pokes {
	struct itrace_history	times;	/* change N starts version N + 1 */
	struct hashmap		*lines;	/* what is on top of each line of code, by version */
	struct arena		arena;
};

/* These return 0 or -ENOMEM. Pokes are added in the order of their times. */
int itrace_pokes__init(struct itrace_pokes *pokes);
int itrace_pokes__add(struct itrace_pokes *pokes, u64 time, u64 addr, const u8 *bytes, size_t size);
void itrace_pokes__exit(struct itrace_pokes *pokes);

/* Returns the version at @time, and lowers *@until to the time of the next one. */
u32 itrace_pokes__version(const struct itrace_pokes *pokes, u64 time, u64 *until);

/*
 * Returns an earlier version that had the same @size bytes at @addr as @version.
 * It is the same for all versions between two pokes near those bytes.
 */
u32 itrace_pokes__last_change(const struct itrace_pokes *pokes, u32 version, u64 addr, size_t size);

/* Turns @size bytes of a file, which are mapped at @addr, into those of @version. */
void itrace_pokes__apply(const struct itrace_pokes *pokes, u32 version, u64 addr, u8 *bytes,
			 size_t size);

#endif /* __PERF_AUXTRACE_POKES_H */
