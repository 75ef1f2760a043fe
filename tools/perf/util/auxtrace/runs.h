/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of runs. A run is the blocks that follow from a start address and a
 * few taken or not-taken bits of the trace. A decoder that finds it here gets
 * past all of them with one look-up, and without touching any.
 *
 * A run stays within one region. Each worker has a cache of its own.
 */
#ifndef __PERF_AUXTRACE_RUNS_H
#define __PERF_AUXTRACE_RUNS_H

#include <linux/compiler.h>
#include <linux/list.h>

#include "blocks.h"

#define ITRACE_RUN_BLOCKS	32

/*
 * The bits of a trace are passed around with the oldest as the highest, and with
 * one more set bit above it. A run takes up to ITRACE_RUN_BITS of them.
 */
#define ITRACE_RUN_BITS		6
#define ITRACE_NO_BITS		1
/* This stands for the bits if the trace has the target of an indirect branch instead. */
#define ITRACE_TO_TARGET	0

struct itrace_run {
	/* These two are free for a consumer that runs on the worker. */
	u64				tag, count;

	u32				taken;		/* bit N is for the branch of block N */
	/* The calls and returns, without any call that returns within the run. */
	u32				stack_changes;
	u16				flags;		/* of all taken branches together */
	u16				nr_insns;
	u8				nr_blocks;
	/* The first block whose branch the trace decided, or ITRACE_RUN_BLOCKS. */
	u8				first_decided;
	const struct itrace_block	*blocks[];
};

/* How a decoder goes on after a run. */
enum itrace_run_exit {
	ITRACE_EXIT_DIRECT,		/* at @next, which may be outside the region */
	ITRACE_EXIT_RETURN,		/* at the top of its return stack */
	ITRACE_EXIT_INDIRECT,		/* at the next target in the trace */
	ITRACE_EXIT_INDIRECT_RETURN,	/* the same, and it pops its return stack */
	ITRACE_EXIT_NO_RUN,		/* only the slow step can go on from this address */
};

/* All that a decoder needs to get past a run. Addresses count from the run's start. */
struct itrace_run_entry {
	u64			key;
	struct itrace_run	*run;
	s32			next;
	s32			return_to;	/* to push, if @pushes is set */
	u32			version;
	u16			nr_insns;
	u8			bits_left;
	u8			exit:5, pushes:1;
	/* Whether a branch is taken before the run's first decided one, and from that one on */
	u8			takes_early:1, takes_late:1;
};

/* What the trace of a session leaves out, and where a decoder wants to stop. */
struct itrace_run_rules {
	bool	returns_are_bits;	/* a return to the top of the stack is a taken bit */
	u64	stops[2];		/* kernel addresses that no run may branch to */
};

struct itrace_runs {
	struct itrace_run_entry		*table;
	unsigned int			shift;
	size_t				mask, nr_entries;
	struct itrace_block_reader	*reader;
	const struct itrace_run_rules	*rules;
	struct arena			arena;

	/* The engine keeps a cache for as long as streams refer to its runs. */
	unsigned int			nr_streams;
	struct list_head		node;
};

struct itrace_runs *itrace_runs__new(struct itrace_block_reader *reader,
				     const struct itrace_run_rules *rules);
void itrace_runs__delete(struct itrace_runs *runs);

/* A full cache still works, but should be replaced before the next stream. */
bool itrace_runs__is_full(const struct itrace_runs *runs);

const struct itrace_run_entry *itrace_runs__search(struct itrace_runs *runs,
						   const struct itrace_region *region, u64 offset,
						   unsigned int bits, u32 version);

static inline u64 itrace_runs__key(u64 code_addr, unsigned int bits)
{
	return code_addr << (ITRACE_RUN_BITS + 1) | bits;
}

static inline size_t itrace_runs__first_slot(const struct itrace_runs *runs, u64 key)
{
	return key * 0x9e3779b97f4a7c15ULL >> runs->shift;
}

/*
 * Returns the entry for the run at @code_addr, which is in @region, with these
 * @bits. It is valid until the next call. This never returns NULL: if the file
 * is not open or there is no memory, the entry says that there is no run.
 */
static __always_inline const struct itrace_run_entry *
itrace_runs__find(struct itrace_runs *runs, const struct itrace_region *region, u64 code_addr,
		  unsigned int bits, u32 version)
{
	u64 key = itrace_runs__key(code_addr, bits);
	const struct itrace_run_entry *entry = &runs->table[itrace_runs__first_slot(runs, key)];

	if (likely(entry->key == key && entry->version == version))
		return entry;
	return itrace_runs__search(runs, region, code_addr - region->code_addr, bits, version);
}

/* Returns a run of this one block, for a slow step, or NULL if there is no memory. */
struct itrace_run *itrace_runs__single(struct itrace_runs *runs, const struct itrace_block *block,
				       bool taken);

#endif /* __PERF_AUXTRACE_RUNS_H */
