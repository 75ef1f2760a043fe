/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of runs. A run is the blocks that follow from a start address and a
 * few taken or not-taken bits of the trace. A decoder gets past all of them with
 * one look-up, and without touching any. A run stays within one region.
 *
 * Each start address has a node, with an entry for each value of the bits, and an
 * entry links to the node after its run. A node takes only one bit at first,
 * which keeps a large program within the CPU's caches. Once it is hot, it is
 * replaced by one that takes several.
 *
 * Each worker has a cache of its own.
 */
#ifndef __PERF_AUXTRACE_RUNS_H
#define __PERF_AUXTRACE_RUNS_H

#include <linux/compiler.h>
#include <linux/list.h>

#include "blocks.h"

#define ITRACE_RUN_BLOCKS	32

struct itrace_run {
	/* These two are free for the consumer, and start as 0. */
	u64				tag, count;

	u32				taken;		/* bit N is for the branch of block N */
	/* The calls, returns and indirect jumps, without any call that returns within the run. */
	u32				stack_changes;
	u16				flags;		/* of all taken branches together */
	u16				nr_insns;
	u8				nr_blocks;
	/* The first block whose branch the trace decided, or ITRACE_RUN_BLOCKS. */
	u8				first_decided;
	const struct itrace_block	*blocks[];
};

/*
 * Refers to a node: its offset in the cache's memory, and in the low bits how many
 * bits it takes. A link of 0 refers to a node that has no address.
 */
typedef u32 itrace_link_t;

#define ITRACE_LINK_WIDTH	7

/* How a decoder goes on after a run. */
enum itrace_run_exit {
	ITRACE_EXIT_UNKNOWN,		/* the file is not open yet, or the cache is full */
	ITRACE_EXIT_DIRECT,		/* at the node of @next */
	ITRACE_EXIT_RETURN,		/* at the top of its return stack */
	ITRACE_EXIT_INDIRECT,		/* at the next target in the trace */
	ITRACE_EXIT_INDIRECT_RETURN,	/* the same, and it pops its return stack */
	ITRACE_EXIT_FAR,		/* at @distance from the run's start, outside the region */
	ITRACE_EXIT_NO_RUN,		/* only the slow step can go on from this address */
};

/* All that a decoder needs to get past a run. */
struct itrace_run_entry {
	union {
		itrace_link_t	next;	/* after an indirect branch, the decoder's last target */
		s32		distance;
	};
	itrace_link_t	return_to;	/* of the run's call that has not returned, or 0 */
	u32		run;		/* see itrace_runs__run() */
	u16		nr_insns;
	u8		exit;
	u8		nr_bits:5;
	u8		changes_stack:1;
	/* Whether a branch is taken before the run's first decided one, and from that one on */
	u8		takes_early:1, takes_late:1;
};

#define ITRACE_NODE_HOT		4096

struct itrace_node {
	u64			code_addr;
	u32			version;
	u32			visits;		/* or the link to the node that has replaced it */
	/* The index is the bits with one more set bit above them, minus 1. */
	struct itrace_run_entry	entries[];
};

/* What the trace of a session leaves out, and where a decoder wants to stop. */
struct itrace_run_rules {
	bool	returns_are_bits;	/* a return to the top of the stack is a taken bit */
	/*
	 * Every branch has a bit, even one that is always taken, and a taken indirect one
	 * has a target as well. So has an instruction that ends its block without flags.
	 */
	bool	branches_are_bits;
	u64	stops[2];		/* kernel addresses that no run may branch to */
};

#define ITRACE_RETURN_LINKS	64

/* A cache with less room than this is full. */
#define ITRACE_RUNS_RESERVE	(16 << 20)

struct itrace_runs {
	/* Nodes fill this from the start, and runs from the end. */
	char				*memory;
	u32				nodes_end, runs_start;
	itrace_link_t			*table;		/* a hash table of the nodes */
	unsigned int			table_bits, nr_nodes, nr_wide_nodes;
	struct hashmap			*singles;
	struct itrace_block_reader	*reader;
	const struct itrace_run_rules	*rules;

	/* For the decoder: the links of recent calls by their depth, and one for any other use. */
	itrace_link_t			*return_links[ITRACE_RETURN_LINKS];
	itrace_link_t			spare_link;

	/* A reader keeps here what it knows of the runs, so that it is freed with them. */
	struct arena			notes;

	/* The engine keeps a cache for as long as streams refer to its runs. */
	unsigned int			nr_streams;
	struct list_head		node;
};

struct itrace_runs *itrace_runs__new(struct itrace_block_reader *reader,
				     const struct itrace_run_rules *rules);
void itrace_runs__delete(struct itrace_runs *runs);

/* A full cache still works for a while, but should be replaced before the next stream. */
bool itrace_runs__is_full(const struct itrace_runs *runs);

/* Returns true if the stream that uses the cache must end now. */
static inline bool itrace_runs__is_exhausted(const struct itrace_runs *runs)
{
	return runs->runs_start - runs->nodes_end < ITRACE_RUNS_RESERVE / 2;
}

/* These three are the slow paths of the functions below. */
itrace_link_t itrace_runs__search(struct itrace_runs *runs, u64 code_addr, u32 version);
itrace_link_t itrace_runs__widen(struct itrace_runs *runs, itrace_link_t link);
void itrace_runs__fill(struct itrace_runs *runs, const struct itrace_region *region,
		       struct itrace_node *node, unsigned int index);

/* @memory is the cache's, which a decoder keeps in a register. */
static inline struct itrace_node *itrace_link__node(itrace_link_t link, char *memory)
{
	return (struct itrace_node *)(memory + (link & ~ITRACE_LINK_WIDTH));
}

static inline struct itrace_run *itrace_runs__run(const struct itrace_run_entry *entry,
						  char *memory)
{
	return (struct itrace_run *)(memory + entry->run);
}

/*
 * Makes *@link refer to the node for @code_addr in that @version of the code, which
 * is quick if it does already. Returns false if there is no room for the node.
 */
static __always_inline bool itrace_runs__link(struct itrace_runs *runs, char *memory,
					      itrace_link_t *link, u64 code_addr, u32 version)
{
	const struct itrace_node *node = itrace_link__node(*link, memory);

	if (likely(node->code_addr == code_addr && node->version == version))
		return true;

	*link = itrace_runs__search(runs, code_addr, version);
	return *link;
}

static __always_inline unsigned int itrace_link__index(itrace_link_t link, u64 bits,
						       unsigned int nr_bits)
{
	unsigned int width = link & ITRACE_LINK_WIDTH;

	return ((1ULL << 63 | bits >> 1) >> (63 - (nr_bits < width ? nr_bits : width))) - 1;
}

/*
 * Returns the entry for the run from the node of *@link, which is in @region. The
 * trace has @nr_bits next, with the oldest as the highest of @bits. If there are
 * none, it has the target of an indirect branch.
 */
static __always_inline struct itrace_run_entry *
itrace_runs__find(struct itrace_runs *runs, char *memory, const struct itrace_region *region,
		  itrace_link_t *link, u64 bits, unsigned int nr_bits)
{
	struct itrace_node *node = itrace_link__node(*link, memory);
	unsigned int index;

	if (unlikely(node->visits >= ITRACE_NODE_HOT)) {
		*link = itrace_runs__widen(runs, *link);
		node = itrace_link__node(*link, memory);
	}

	index = itrace_link__index(*link, bits, nr_bits);
	node->visits++;
	if (unlikely(node->entries[index].exit == ITRACE_EXIT_UNKNOWN))
		itrace_runs__fill(runs, region, node, index);
	return &node->entries[index];
}

/*
 * The same for a tight loop, as it calls nothing. Use itrace_runs__find() if this
 * returns NULL, or an entry that is not known.
 */
static __always_inline struct itrace_run_entry *itrace_runs__peek(char *memory, itrace_link_t link,
								  u64 bits, unsigned int nr_bits)
{
	struct itrace_node *node = itrace_link__node(link, memory);

	if (unlikely(node->visits >= ITRACE_NODE_HOT))
		return NULL;

	node->visits++;
	return &node->entries[itrace_link__index(link, bits, nr_bits)];
}

/* Returns a run of this one block, for a slow step, or NULL if there is no room. */
struct itrace_run *itrace_runs__single(struct itrace_runs *runs, const struct itrace_block *block,
				       bool taken);

#endif /* __PERF_AUXTRACE_RUNS_H */
