/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects the call chains of perf report, and builds the call trees at the end.
 *
 * With --children, callchain_append() adds each chain to the tree of each of its
 * functions. That takes most of the time and the memory of a report. Here equal
 * chains are interned and their periods summed. And a report in text shows only
 * the branches above a certain share, so the others need not be built at all.
 * What is shown of the trees is the same as if each chain had been appended.
 *
 * This is only for chains that are compared by function.
 */
#ifndef __PERF_SAMPLE_CACHE_CHAINS_H
#define __PERF_SAMPLE_CACHE_CHAINS_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/map_symbol.h"

struct addr_location;
struct callchain_cursor;
struct chains;
struct hist_entry;

/* The call tree of a histogram entry. */
struct chain_tree {
	struct hist_entry	*he;
	u64			serial;		/* for the user */

	/* The rest is private. */
	u64			period;
	size_t			nr_paths, max_depth;
	struct chain_path	*paths;
	struct chain_tree	*older;
	bool			was_named;
};

/* A resolved address in a chain. */
struct chain_frame {
	/* The frames that a call tree takes for equal have the same function. */
	struct chain_function	*function;
	struct map_symbol	ms;
	u64			ip;
	struct chain_frame	*older;

	/* For the user */
	struct chain_tree	*tree;
	u8			cpumode;
	char			level;
};

struct chain_link {
	const struct chain_frame	*frame;
	/* The tree that gets the part of the chain from here on, or NULL. */
	struct chain_tree		*tree;
};

/* The functions that return a pointer give NULL if there is no memory, and the others -ENOMEM. */
struct chains *chains__new(void);
void chains__delete(struct chains *chains);

/* Returns the one tree of @he. */
struct chain_tree *chains__tree(struct chains *chains, struct hist_entry *he);

/* Returns a new frame for @ip, which resolves to @al. */
struct chain_frame *chains__frame(struct chains *chains, const struct addr_location *al, u64 ip);

/* Returns a cursor for reading the frames of @links. It is valid until the next call. */
struct callchain_cursor *chains__cursor(struct chains *chains, const struct chain_link *links,
					size_t nr);

/* Adds a chain to @self, and parts of it to the trees of its links. */
int chains__add(struct chains *chains, struct chain_tree *self, const struct chain_link *links,
		size_t nr, u64 period);

/*
 * Builds the whole trees, and from then on appends each chain at once. Call this
 * before any other code appends to one of the trees.
 */
int chains__flush(struct chains *chains);

/*
 * Builds only what is above callchain_param.min_percent of its histogram. Call
 * this last, and only if no tree will be merged or sorted with a lower limit.
 */
int chains__build_shown(struct chains *chains);

#endif /* __PERF_SAMPLE_CACHE_CHAINS_H */
