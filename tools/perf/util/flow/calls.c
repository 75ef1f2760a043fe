// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/text/escape.h"
#include "calls.h"

#define CALLS_PER_STEP	16
#define MAX_SIMILAR	10

struct open_call {
	u64	nr;
	size_t	first_expense;
};

/* The expenses of a recursive call follow those of its caller, and become part of them. */
struct thread_calls {
	DECLARE_ARRAY(struct open_call, open);
	struct flow_spending		spending;
	struct flow_costs		charged;
};

static struct flow_calls *calls_of(struct flow_sink *sink)
{
	return container_of(sink, struct flow_calls, sink);
}

static bool is_wanted(struct flow_calls *calls, const struct flow_function *function)
{
	while (calls->is_wanted.nr <= function->id) {
		const struct flow_function *next =
			calls->input->functions.all.items[calls->is_wanted.nr];

		*array__add(&calls->is_wanted) =
			!strcmp(next->name, calls->name) && flow_function__is_selected(next);
	}
	return calls->is_wanted.items[function->id];
}

static bool opens_call(struct flow_calls *calls, const struct flow_frame *frame)
{
	return frame->flags & FLOW_FRAME_COUNTED && is_wanted(calls, frame->function);
}

static struct flow_expense *expense_of(struct flow_calls *calls, struct thread_calls *own,
				       struct flow_node *node)
{
	size_t first = own->open.items[own->open.nr - 1].first_expense;

	if (own->spending.expenses.nr - first > 2 * (size_t)calls->tree.nr_nodes)
		flow_spending__merge(&own->spending, first, &calls->index);
	return flow_spending__of(&own->spending, first, &calls->index, node);
}

/* Gives @node, which is NULL outside of the calls, all that has been spent since the last time. */
static void charge(struct flow_calls *calls, struct flow_thread *thread, struct flow_node *node)
{
	struct thread_calls *own = thread->data;
	struct flow_costs now = thread->costs;

	/* A call keeps its whole duration, even if a range of time ends within it. */
	now.of[FLOW_TIME] = thread->time;
	if (node)
		flow_costs__add_since(&expense_of(calls, own, node)->own, &own->charged, &now);
	own->charged = now;
}

static void enter(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame)
{
	struct flow_calls *calls = calls_of(sink);
	struct flow_node *parent = frame[-1].data;
	bool opens = opens_call(calls, frame);
	struct thread_calls *own;

	frame->data = parent;
	calls->nr_midway += frame->flags & FLOW_FRAME_MIDWAY && is_wanted(calls, frame->function);
	if (!opens && !parent)
		return;

	own = thread->data ?: must_alloc(zalloc(sizeof(*own)));
	thread->data = own;
	charge(calls, thread, parent);
	if (opens) {
		*array__add(&own->open) =
			(struct open_call){ calls->nr_begun++, own->spending.expenses.nr };
		frame->data = calls->root;
	} else if (frame->function != parent->function) {
		/* There is room for a system call and its time off the CPU even so. */
		if (parent->depth >= FLOW_CALLS_DEPTH +
				     (flow_function__is_pseudo(frame->function) ? 2U : 0))
			return;
		frame->data = flow_tree__findnew(&calls->tree, parent, frame->function);
	}
	expense_of(calls, own, frame->data)->nr_calls++;
}

static unsigned int step_of(u64 length)
{
	int shift = max(fls64(length) - FLOW_CALLS_STEP_BITS - 1, 0);

	return (shift << FLOW_CALLS_STEP_BITS) + (length >> shift);
}

static void keep_if_slow(struct flow_calls *calls, const struct flow_call *call,
			 const struct flow_spending *spending, size_t first)
{
	size_t rank = calls->slowest.nr;
	struct flow_slow_call *slot;

	while (rank && flow_calls__length(calls, &calls->slowest.items[rank - 1].call) <
		       flow_calls__length(calls, call))
		rank--;
	if (rank == calls->max_slowest)
		return;

	if (calls->slowest.nr < calls->max_slowest)
		array__add(&calls->slowest);
	else
		free(calls->slowest.items[calls->slowest.nr - 1].spending.expenses.items);

	slot = &calls->slowest.items[rank];
	memmove(slot + 1, slot, (calls->slowest.nr - 1 - rank) * sizeof(*slot));
	*slot = (struct flow_slow_call){ .call = *call };
	flow_spending__add(&slot->spending, spending, first, &calls->index);
}

static const struct flow_call *add_call(struct flow_calls *calls, const struct flow_thread *thread,
					const struct flow_frame *frame, u64 nr)
{
	struct flow_call *call = array__add(&calls->all);
	struct flow_costs costs = {};

	flow_costs__add_since(&costs, &frame->start, &thread->costs);
	*call = (struct flow_call){
		.start = frame->start_time,
		.duration = thread->time - frame->start_time,
		.nr = nr,
		.nr_insns = costs.of[FLOW_INSNS],
		.first_event = calls->events.nr,
		.tid = thread->tid,
		.flags = frame->flags,
	};
	for (int cost = FLOW_FIRST_EVENT; cost < calls->input->nr_costs; cost++)
		*array__add(&calls->events) = costs.of[cost];
	return call;
}

static void close_call(struct flow_calls *calls, struct flow_thread *thread,
		       const struct flow_frame *frame)
{
	struct thread_calls *own = thread->data;
	struct open_call open = own->open.items[--own->open.nr];
	const struct flow_call *call = add_call(calls, thread, frame, open.nr);
	struct flow_spending *typical = &calls->typical[step_of(flow_calls__length(calls, call))];

	if (flow_call__is_whole(call)) {
		keep_if_slow(calls, call, &own->spending, open.first_expense);
		if (typical->nr_calls < CALLS_PER_STEP)
			flow_spending__add(typical, &own->spending, open.first_expense,
					   &calls->index);
	}

	if (own->open.nr)
		flow_spending__merge(&own->spending,
				     own->open.items[own->open.nr - 1].first_expense,
				     &calls->index);
	else
		own->spending.expenses.nr = 0;
}

static void leave(struct flow_sink *sink, struct flow_thread *thread, struct flow_frame *frame)
{
	struct flow_calls *calls = calls_of(sink);

	if (!frame->data)
		return;

	charge(calls, thread, frame->data);
	if (opens_call(calls, frame))
		close_call(calls, thread, frame);
}

static void end(struct flow_sink *sink __maybe_unused, struct flow_thread *thread)
{
	struct thread_calls *own = thread->data;

	if (!own)
		return;

	free(own->open.items);
	free(own->spending.expenses.items);
	zfree(&thread->data);
}

void flow_calls__init(struct flow_calls *calls, const struct flow_input *input, const char *name,
		      size_t max_slowest)
{
	*calls = (struct flow_calls){
		.sink = { .enter = enter, .leave = leave, .end = end },
		.input = input,
		.name = name,
		.max_slowest = max_slowest,
		.typical = must_alloc(calloc(FLOW_CALLS_STEPS, sizeof(*calls->typical))),
	};
	calls->root = flow_tree__add(&calls->tree, NULL, NULL);
}

void flow_calls__exit(struct flow_calls *calls)
{
	struct flow_slow_call *slow;

	array__for_each(&calls->slowest, slow)
		free(slow->spending.expenses.items);
	for (int step = 0; step < FLOW_CALLS_STEPS; step++)
		free(calls->typical[step].expenses.items);
	free(calls->typical);
	free(calls->slowest.items);
	free(calls->all.items);
	free(calls->events.items);
	free(calls->index.by_node.items);
	free(calls->is_wanted.items);
	flow_tree__exit(&calls->tree);
}

/* A caller starts before its callee, even if the clock has not moved in between. */
static int compare_starts(const void *left, const void *right)
{
	const struct flow_call *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->nr, b->nr);
}

static void explain_no_calls(const struct flow_calls *calls)
{
	struct flow_function * const *function;
	bool has_run = false;
	int nr_similar = 0;

	array__for_each(&calls->input->functions.all, function)
		has_run |= !strcmp((*function)->name, calls->name);
	if (has_run) {
		pr_err("No call of %s begins within the trace%s.\n", calls->name,
		       calls->nr_midway ? "" : " that the filters select");
		return;
	}

	pr_err("No function %s has run in the trace. An inlined function has no calls.\n",
	       calls->name);
	array__for_each(&calls->input->functions.all, function) {
		if (strcasestr((*function)->name, calls->name) && nr_similar++ < MAX_SIMILAR) {
			fputs(nr_similar == 1 ? "These have a similar name:\n  " : "  ", stderr);
			escape__text(stderr, (*function)->name);
			fputc('\n', stderr);
		}
	}
}

int flow_calls__finish(struct flow_calls *calls)
{
	array__sort(&calls->all, compare_starts);
	if (calls->all.nr)
		return 0;

	explain_no_calls(calls);
	return -ENODATA;
}

const struct flow_spending *flow_calls__typical(const struct flow_calls *calls, u64 length)
{
	return &calls->typical[step_of(length)];
}
