// SPDX-License-Identifier: GPL-2.0
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "frames.h"

#define FIRST_FRAMES	4

void flow_thread__init(struct flow_thread *thread, struct flow_functions *functions,
		       struct flow_sink *sink)
{
	struct flow_frame *frames = must_alloc(calloc(FIRST_FRAMES, sizeof(*frames)));

	frames->function = flow_functions__pseudo(functions, FLOW_ROOT);
	frames->tally = must_alloc(zalloc(sizeof(*frames->tally)));
	*thread = (struct flow_thread){
		.top = frames,
		.frames = frames,
		.end = frames + FIRST_FRAMES,
		.sink = sink,
		.tallies = must_alloc(ptr_hashmap__new()),
	};
}

static void close_tallies(struct flow_thread *thread)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(thread->tallies, entry, bucket) {
		struct flow_function *function = (void *)entry->pkey;
		struct flow_tally *tally = entry->pvalue;

		function->sums.nr_calls += tally->sums.nr_calls;
		flow_costs__add(&function->sums.own, &tally->sums.own);
		flow_costs__add(&function->sums.total, &tally->sums.total);
		function->last_stack = NULL;
		free(tally);
	}
	hashmap__clear(thread->tallies);
}

void flow_thread__exit(struct flow_thread *thread)
{
	close_tallies(thread);
	hashmap__free(thread->tallies);
	free(thread->frames->tally);
	free(thread->frames);
}

void flow_thread__clear(struct flow_thread *thread)
{
	while (thread->top != thread->frames) {
		thread->top->flags |= FLOW_FRAME_UNFINISHED;
		flow_thread__pop(thread);
	}
	close_tallies(thread);
	thread->has_base = false;
}

static noinline void make_room(struct flow_thread *thread)
{
	size_t depth = flow_thread__depth(thread), nr = 2 * (depth + 1);

	if (nr > FLOW_MAX_DEPTH) {
		flow_thread__clear(thread);
		return;
	}
	thread->frames = must_alloc(reallocarray(thread->frames, nr, sizeof(*thread->frames)));
	thread->top = thread->frames + depth;
	thread->end = thread->frames + nr;
}

static noinline void find_tally(struct flow_thread *thread, struct flow_function *function)
{
	if (!hashmap__find(thread->tallies, function, &function->last_tally)) {
		function->last_tally = must_alloc(zalloc(sizeof(*function->last_tally)));
		hashmap__add(thread->tallies, function, function->last_tally);
	}
	function->last_stack = thread;
}

static noinline void set_bottom(struct flow_thread *thread, struct flow_frame *frame)
{
	if (!thread->has_base) {
		frame->flags |= FLOW_FRAME_FIRST;
		thread->has_base = true;
		thread->base = thread->costs;
		thread->base_time = thread->time;
	} else if (frame->flags & FLOW_FRAME_MIDWAY) {
		frame->flags |= FLOW_FRAME_OUTER;
		frame->start = thread->base;
		frame->start_time = thread->base_time;
		/* Its earlier calls were within this one, and will be counted with it. */
		frame->tally->sums.total = (struct flow_costs){};
	}
}

void flow_thread__push(struct flow_thread *thread, struct flow_function *function, u64 return_addr,
		       u32 flags)
{
	struct flow_frame *frame;
	struct flow_tally *tally;

	if (unlikely(thread->top + 1 == thread->end))
		make_room(thread);
	if (unlikely(function->last_stack != thread))
		find_tally(thread, function);

	tally = function->last_tally;
	if (tally->nr_frames++)
		flags |= FLOW_FRAME_RECURSIVE;
	if (likely(!(flags & FLOW_FRAME_MIDWAY) && thread->is_selected)) {
		flags |= FLOW_FRAME_COUNTED;
		tally->sums.nr_calls++;
	}
	thread->nr_unwinders += function->kind == FLOW_UNWINDER;

	frame = ++thread->top;
	frame->function = function;
	frame->tally = tally;
	frame->return_addr = return_addr;
	frame->setjmp_addr = 0;
	frame->flags = flags;
	frame->nr_gaps = thread->nr_gaps;
	frame->start_time = thread->time;
	frame->start = thread->costs;
	if (unlikely(frame == thread->frames + 1))
		set_bottom(thread, frame);
	if (thread->sink->enter)
		thread->sink->enter(thread->sink, thread, frame);
}

void flow_thread__pop(struct flow_thread *thread)
{
	struct flow_frame *frame = thread->top;

	if (!--frame->tally->nr_frames)
		flow_costs__add_since(&frame->tally->sums.total, &frame->start, &thread->costs);
	thread->nr_unwinders -= frame->function->kind == FLOW_UNWINDER;

	if (thread->sink->leave) {
		if (frame->nr_gaps != thread->nr_gaps)
			frame->flags |= FLOW_FRAME_GAP;
		thread->sink->leave(thread->sink, thread, frame);
	}
	thread->top--;
}

u32 flow_thread__count(const struct flow_thread *thread, const struct flow_function *function)
{
	const struct flow_tally *tally = function->last_tally;

	if (function->last_stack != thread && !hashmap__find(thread->tallies, function, &tally))
		return 0;
	return tally->nr_frames;
}

void flow_thread__start_clock(struct flow_thread *thread, u64 time)
{
	thread->base_time = time;
	for (struct flow_frame *frame = thread->frames; frame <= thread->top; frame++)
		frame->start_time = time;
}
