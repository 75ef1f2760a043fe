/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that a trace has run. Each is looked up once, and is the same for
 * all processes. What a thread does outside the traced code gets a pseudo
 * function, whose name is in brackets.
 */
#ifndef __PERF_FLOW_FUNCTIONS_H
#define __PERF_FLOW_FUNCTIONS_H

#include "util/alloc/array.h"
#include "util/auxtrace/files.h"
#include "util/auxtrace/mappings.h"
#include "costs.h"

enum flow_kind {
	/* The pseudo functions */
	FLOW_ROOT,		/* below the first frame of each thread */
	FLOW_SYSCALL,
	FLOW_INTERRUPT,		/* or a fault */
	FLOW_SIGNAL,		/* calls the handler */
	FLOW_OFF_CPU,
	FLOW_UNTRACED,		/* code that a filter has left out */
	FLOW_GAP,		/* trace that is lost, or cannot be decoded */
	FLOW_NR_PSEUDO,

	FLOW_PLAIN = FLOW_NR_PSEUDO,
	FLOW_STUB,		/* only passes a call on, as an entry of the PLT does */
	FLOW_PLT_HEAD,		/* passes it to the dynamic linker, which does so too */
	FLOW_COLD,
	FLOW_SETJMP,
	FLOW_UNWINDER,
	FLOW_EXEC,
};

struct flow_function {
	/* The last thread that has called it, and its sums there. Only stack.c uses these. */
	const void		*last_stack;
	struct flow_tally	*last_tally;

	enum flow_kind		kind;
	bool			is_kernel;
	u32			id;		/* counts from 0 */
	const char		*name;
	struct map		*map;		/* NULL for a pseudo function */
	u64			start;		/* its offset in the dso, or 0 if that is unknown */
	struct flow_sums	sums;		/* complete once all threads have ended */
};

struct flow_functions {
	struct machine			*machine;
	DECLARE_ARRAY(struct flow_function *, all);	/* by ID, the pseudo functions first */
	struct hashmap			*by_start;
	struct arena			arena;
};

void flow_functions__init(struct flow_functions *functions, struct machine *machine);
void flow_functions__exit(struct flow_functions *functions);

/* A function, and whether an address is that of its first instruction. */
struct flow_place {
	struct flow_function	*function;
	bool			is_entry;
};

/* The place has no function if nothing is known to be mapped at @location. */
struct flow_place flow_functions__find(struct flow_functions *functions,
				       struct itrace_location location);

static inline struct flow_function *flow_functions__pseudo(const struct flow_functions *functions,
							   enum flow_kind kind)
{
	return functions->all.items[kind];
}

static inline bool flow_function__is_pseudo(const struct flow_function *function)
{
	return function->kind < FLOW_NR_PSEUDO;
}

/* These two return "" for a pseudo function. */
const char *flow_function__dso(const struct flow_function *function);
const char *flow_function__path(const struct flow_function *function);

/* Returns false if --symbols leaves it out. @name is NULL for code that has no symbol. */
bool flow_symbol__is_selected(const char *name);

/* Returns false if --dsos or --symbols leaves it out. */
bool flow_function__is_selected(const struct flow_function *function);

#endif /* __PERF_FLOW_FUNCTIONS_H */
