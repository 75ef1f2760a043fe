/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cuts a run of blocks into legs. A leg is the instructions that run in one function
 * until the flow leaves that, or calls or returns. So following the stack takes a
 * step for each leg, and touches no block.
 */
#ifndef __PERF_FLOW_LEGS_H
#define __PERF_FLOW_LEGS_H

#include "util/auxtrace/runs.h"
#include "functions.h"

/* How the flow goes on to the next instruction. */
enum flow_transfer {
	FLOW_BY_JUMP,		/* a direct one, or no branch at all */
	FLOW_BY_INDIRECT_JUMP,
	FLOW_BY_CALL,
	FLOW_BY_RETURN,
	FLOW_BY_TRAP,		/* to the handler of a system call or an interrupt */
	FLOW_BY_TRAP_RETURN,
	FLOW_BY_RESUMING,	/* after a time in which the thread was not traced */
};

/* Returns the transfer of a block whose branch is taken. */
enum flow_transfer flow_transfer__of(const struct itrace_block *block);

struct flow_leg {
	struct flow_function	*function;
	u64			start, end;	/* offsets in the region */
	u64			site;		/* see struct flow_thread; 0 in a stub */
	u16			nr_insns;
	u8			transfer;	/* at its end */
	bool			is_entry, is_last;
	bool			takes_time;	/* it has the first branch that the trace decides */
};

struct flow_legs {
	struct flow_functions		*functions;
	struct flow_block		*blocks;	/* by ID */
	size_t				nr_blocks;
	DECLARE_ARRAY(struct flow_leg, draft);
};

void flow_legs__exit(struct flow_legs *legs);

const struct flow_leg *__flow_legs__of_run(struct flow_legs *legs, struct itrace_run *run,
					   struct itrace_runs *cache);

/* Returns the legs of @run, which is from @cache. They are kept with the run. */
static inline const struct flow_leg *
flow_legs__of_run(struct flow_legs *legs, struct itrace_run *run, struct itrace_runs *cache)
{
	return likely(run->tag) ? (void *)(unsigned long)run->tag :
				  __flow_legs__of_run(legs, run, cache);
}

/* Returns true if @run is known to stay in @function, and to end with at most a direct jump. */
static inline bool flow_legs__stay_in(const struct itrace_run *run,
				      const struct flow_function *function)
{
	return run->count == (unsigned long)function;
}

/* Returns those of a block's first @nr_insns instructions, which last until the next call. */
const struct flow_leg *flow_legs__of_part(struct flow_legs *legs, const struct itrace_block *block,
					  unsigned int nr_insns);

#endif /* __PERF_FLOW_LEGS_H */
