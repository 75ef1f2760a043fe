/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frames of a thread's stack, and what each function has cost in that thread.
 * This only pushes and pops. stack.h decides when.
 */
#ifndef __PERF_FLOW_FRAMES_H
#define __PERF_FLOW_FRAMES_H

#include <linux/bits.h>
#include <linux/sizes.h>

#include "util/auxtrace/consumer.h"
#include "functions.h"

/* A stack of 8 MB has room for half as many. From here on, the stack starts over. */
#define FLOW_MAX_DEPTH	SZ_1M

enum flow_frame_flags {
	FLOW_FRAME_MIDWAY	= BIT(0),	/* its call is not in the trace */
	/* It is the caller of all that the thread has run, and was found by returning to it. */
	FLOW_FRAME_OUTER	= BIT(1),
	FLOW_FRAME_FIRST	= BIT(2),	/* of a thread, or after an exec */
	FLOW_FRAME_TAIL		= BIT(3),	/* it will return for the frame below too */
	FLOW_FRAME_STUB		= BIT(4),	/* a tail call replaces it */
	FLOW_FRAME_INNER	= BIT(5),	/* of a call into the middle of the same function */
	FLOW_FRAME_RECURSIVE	= BIT(6),	/* its function has another frame below */
	FLOW_FRAME_COUNTED	= BIT(7),	/* as a call, which the filters have selected */
	/* These two are set as it is left. */
	FLOW_FRAME_GAP		= BIT(8),	/* trace was lost while it was there */
	FLOW_FRAME_UNFINISHED	= BIT(9),	/* the trace or the program has ended first */
};

struct flow_tally {
	u32			nr_frames;
	struct flow_sums	sums;
};

struct flow_frame {
	struct flow_function	*function;
	struct flow_tally	*tally;
	u64			return_addr;	/* 0 if it is not known */
	u64			setjmp_addr;	/* where its last call of setjmp() returns */
	u32			flags, nr_gaps;
	void			*data;		/* the sink's */
	u64			start_time;
	struct flow_costs	start;
};

struct flow_thread;

/* Is told what the threads do. Each function is optional. */
struct flow_sink {
	/* For both, @frame is the top one, and the one below it in memory is its caller. */
	void (*enter)(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame);
	void (*leave)(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame);
	/* The thread has left its last frame, at the end of the trace. */
	void (*end)(struct flow_sink *sink, struct flow_thread *thread);
	void (*sample)(struct flow_sink *sink, struct flow_thread *thread, enum flow_cost event,
		       const struct itrace_sample *sample);
	/* An item of the stream that moves the thread. Asking for these takes much longer. */
	void (*item)(struct flow_sink *sink, struct flow_thread *thread,
		     const struct itrace_item *item, struct itrace_location from,
		     struct itrace_location to);
};

struct flow_thread {
	struct flow_frame	*top;		/* the first of @frames stands for an empty stack */
	struct flow_frame	*frames, *end;
	struct flow_sink	*sink;
	bool			is_selected;	/* by the filters, at this time */
	bool			has_base;
	u32			nr_gaps, nr_unwinders;
	u64			time;		/* in nanoseconds; 0 until it is known */
	/* All that it has cost while it was selected, and that at its first frame. */
	struct flow_costs	costs, base;
	u64			base_time;
	u64			site;		/* in its dso, of the last byte of the last call */
	struct hashmap		*tallies;	/* by function */

	pid_t			pid, tid;
	const char		*comm;
	void			*data;		/* the sink's */
};

void flow_thread__init(struct flow_thread *thread, struct flow_functions *functions,
		       struct flow_sink *sink);
void flow_thread__exit(struct flow_thread *thread);

/* Leaves all frames as unfinished, and adds the thread's sums to those of the functions. */
void flow_thread__clear(struct flow_thread *thread);

void flow_thread__push(struct flow_thread *thread, struct flow_function *function, u64 return_addr,
		       u32 flags);
void flow_thread__pop(struct flow_thread *thread);

/* Returns how many frames @function has. */
u32 flow_thread__count(const struct flow_thread *thread, const struct flow_function *function);

/* Gives the first time that is known to the frames from before it. */
void flow_thread__start_clock(struct flow_thread *thread, u64 time);

static inline size_t flow_thread__depth(const struct flow_thread *thread)
{
	return thread->top - thread->frames;
}

static inline void flow_thread__unwind_to(struct flow_thread *thread,
					  const struct flow_frame *frame)
{
	while (thread->top > frame)
		flow_thread__pop(thread);
}

static inline void flow_thread__charge(struct flow_thread *thread, enum flow_cost cost, u64 amount)
{
	if (likely(thread->is_selected)) {
		thread->costs.of[cost] += amount;
		thread->top->tally->sums.own.of[cost] += amount;
	}
}

/* Charges the time up to @time to the top frame. A thread's time does not go back. */
static inline void flow_thread__pass_time(struct flow_thread *thread, u64 time)
{
	if (time <= thread->time)
		return;

	if (unlikely(!thread->time))
		flow_thread__start_clock(thread, time);
	else if (likely(thread->top != thread->frames))
		flow_thread__charge(thread, FLOW_TIME, time - thread->time);
	thread->time = time;
}

#endif /* __PERF_FLOW_FRAMES_H */
