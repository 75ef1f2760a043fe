/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Places the trace of one unit among the changes, and so shows the code that it ran.
 *
 * A fragment can span any number of changes, and its timestamps may be missing or
 * of another clock. So a place starts at the fragment's first bound, and passes a
 * barrier only on evidence. That is, from the strongest down:
 *
 *  - a timestamp of perf's clock, or the record of the thread's turn on this CPU;
 *  - code that runs where only a later change has mapped any;
 *  - no more system calls before a bound, so the thread's own changes have been made;
 *  - the number of the system call that has just returned, for an exec or a new name;
 *  - the entry point of a program that has executed itself, and calls no exec later;
 *  - which of the old and the new code at an address fits the trace;
 *  - if both do, the entry point of a new program, or an munmap and then an mmap
 *    since the old code last ran.
 */
#ifndef __PERF_CS_ETM_PLACE_H
#define __PERF_CS_ETM_PLACE_H

#include "ahead.h"

struct cs_etm_place {
	struct cs_etm_shared		*shared;
	const struct cs_etm_bounds	*bounds;
	int				cpu;

	/* The rest follows from these two. */
	pid_t				tid;
	u32				now;
	u64				next_timestamp;	/* at which the next change is due */
	/* A barrier of this process may come, and may map code within these addresses. */
	bool				has_barrier;
	u64				contested, contested_size;

	/* What the thread has done, which is only followed while it has a barrier. */
	struct cs_etm_calls {
		bool				is_in_call;
		int				number;		/* -1 if unknown */
		u64				return_address;	/* 0 if the call was not traced */
		bool				has_unmapped, has_remapped;
		const struct itrace_mapping	*confirmed;	/* by the trace, since the call */
	}				calls;

	struct itrace_view		view;
};

void cs_etm_place__init(struct cs_etm_place *place, struct cs_etm_shared *shared,
			const struct cs_etm_bounds *bounds, int cpu, pid_t tid);
bool cs_etm_place__equal(const struct cs_etm_place *a, const struct cs_etm_place *b);

/* Each of the next four takes what the trace has said. */
void cs_etm_place__set_thread(struct cs_etm_place *place, pid_t tid);
void cs_etm_place__set_time(struct cs_etm_place *place, u64 timestamp);
void cs_etm_place__lose_track(struct cs_etm_place *place);
/* @mapping has the system call, and may lack code. */
void cs_etm_place__make_call(struct cs_etm_place *place, const struct itrace_mapping *mapping,
			     u64 return_address);

/* Returns true if going to @addr in another mapping needs no cs_etm_place__enter(). */
static inline bool cs_etm_place__is_plain(const struct cs_etm_place *place, u64 addr)
{
	return addr - place->contested >= place->contested_size;
}

/*
 * Call this before following the trace from @addr in user space, if that is in
 * another mapping or a call has returned. Returns false if it needs the main thread.
 */
bool cs_etm_place__enter(struct cs_etm_place *place, u64 addr, const struct cs_etm_ahead *ahead,
			 bool is_main);

#endif /* __PERF_CS_ETM_PLACE_H */
