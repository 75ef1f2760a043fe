// SPDX-License-Identifier: GPL-2.0
#include <linux/zalloc.h>

#include "util/hashmap.h"
#include "arcs.h"

/* The last frame at the bottom of a thread's stack, whose caller shows when it has returned. */
struct bottom {
	struct flow_function	*function;
	bool			is_counted;
	struct flow_costs	total;
};

static size_t hash_arc(long key, void *ctx __maybe_unused)
{
	const struct flow_arc *arc = (void *)key;

	return ((size_t)arc->caller * 31 + (size_t)arc->callee) * 31 + arc->site;
}

static bool same_arc(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct flow_arc *a = (void *)key_a, *b = (void *)key_b;

	return a->caller == b->caller && a->callee == b->callee && a->site == b->site;
}

static struct flow_arc *findnew_arc(struct flow_arcs *arcs, struct flow_function *caller,
				    struct flow_function *callee, u64 site)
{
	struct flow_arc key = { .caller = caller, .callee = callee, .site = site }, *arc;

	if (hashmap__find(arcs->by_ends, &key, &arc))
		return arc;

	arc = must_alloc(arena__alloc(&arcs->arena, sizeof(*arc)));
	*arc = key;
	hashmap__add(arcs->by_ends, arc, arc);
	*array__add(&arcs->all) = arc;
	return arc;
}

static void enter(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame)
{
	struct flow_arcs *arcs = container_of(sink, struct flow_arcs, sink);
	const struct bottom *bottom = thread->data;
	struct flow_arc *arc;

	if (flow_thread__depth(thread) > 1) {
		arc = findnew_arc(arcs, frame[-1].function, frame->function,
				  arcs->by_site ? thread->site : 0);
		arc->nr_calls += !!(frame->flags & FLOW_FRAME_COUNTED);
		frame->data = arc;
	} else if (frame->flags & FLOW_FRAME_OUTER && bottom) {
		arc = findnew_arc(arcs, frame->function, bottom->function, 0);
		arc->nr_calls += bottom->is_counted;
		if (frame->function != bottom->function)
			flow_costs__add(&arc->total, &bottom->total);
	}
}

static void leave(struct flow_sink *sink __maybe_unused, struct flow_thread *thread,
		  struct flow_frame *frame)
{
	struct flow_arc *arc = frame->data;
	struct bottom *bottom;

	if (flow_thread__depth(thread) > 1) {
		if (!(frame->flags & FLOW_FRAME_RECURSIVE))
			flow_costs__add_since(&arc->total, &frame->start, &thread->costs);
		return;
	}

	bottom = thread->data ?: must_alloc(malloc(sizeof(*bottom)));
	thread->data = bottom;
	*bottom = (struct bottom){
		.function = frame->function, .is_counted = frame->flags & FLOW_FRAME_COUNTED,
	};
	flow_costs__add_since(&bottom->total, &frame->start, &thread->costs);
}

static void end(struct flow_sink *sink __maybe_unused, struct flow_thread *thread)
{
	zfree(&thread->data);
}

void flow_arcs__init(struct flow_arcs *arcs, bool by_site)
{
	*arcs = (struct flow_arcs){
		.sink = { .enter = enter, .leave = leave, .end = end },
		.by_site = by_site,
		.by_ends = hashmap__new(hash_arc, same_arc, NULL),
	};
}

void flow_arcs__exit(struct flow_arcs *arcs)
{
	hashmap__free(arcs->by_ends);
	free(arcs->all.items);
	arena__clear(&arcs->arena);
}
