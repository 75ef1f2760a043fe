// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "util/auxtrace.h"
#include "util/auxtrace/engine.h"
#include "util/auxtrace/progress.h"
#include "util/auxtrace/view.h"
#include "util/session.h"
#include "util/tsc.h"
#include "player.h"

/* No run stays in this. */
#define NO_FUNCTION	((const struct flow_function *)-1L)

/* Where the player is in a queue. Its times are in the unit of the trace. */
struct lane {
	struct flow_player		*player;
	struct itrace_queue		*queue;
	const struct itrace_item	*item, *end;
	struct itrace_runs		*runs;
	bool				has_ended;
	u64				nr_bytes;

	struct flow_task		*task;
	struct itrace_item		task_item;
	bool				starts_turn;
	const struct itrace_mapping	*mapping;
	u64				addr;

	u64				time;		/* that has come */
	u64				next_time;	/* of the next decided branch */
	u64				told_time;	/* to the task */
};

static __always_inline void tell_time(struct lane *lane)
{
	struct perf_tsc_conversion *clock = lane->player->trace->clock;
	struct flow_task *task = lane->task;
	u64 time;

	if (lane->time == lane->told_time || !clock)
		return;

	time = tsc_to_perf_time(lane->time, clock);
	if (lane->told_time && flow_stack__is_running(&task->stack) &&
	    time > task->stack.thread.time)
		lane->player->running_time += time - task->stack.thread.time;
	lane->told_time = lane->time;
	flow_task__advance(task, time);
}

static __always_inline void take_time(struct lane *lane)
{
	lane->time = lane->next_time;
	tell_time(lane);
}

/* @to is the address after the last leg, or 0 if the trace stops there. */
static __always_inline void play_legs(struct lane *lane, const struct flow_leg *leg, u64 to)
{
	struct flow_stack *stack = &lane->task->stack;
	u64 base = lane->mapping->start;

	lane->starts_turn = false;
	tell_time(lane);
	for (;; leg++) {
		flow_stack__arrive(stack, (struct flow_place){ leg->function, leg->is_entry },
				   base + leg->start);
		flow_thread__charge(&stack->thread, FLOW_INSNS, leg->nr_insns);
		if (leg->takes_time)
			take_time(lane);

		stack->pending = leg->transfer;
		stack->return_addr = base + leg->end;
		stack->thread.site = leg->site ?: stack->thread.site;
		if (leg->is_last)
			break;
	}

	if (unlikely(leg->transfer == FLOW_BY_TRAP))
		flow_stack__trap(stack, FLOW_SYSCALL, stack->return_addr, /*is_traced=*/to);
}

static void play_part(struct lane *lane, const struct itrace_item *item)
{
	const struct itrace_block *block = itrace_item__pointer(item);

	if (item->value)
		play_legs(lane, flow_legs__of_part(&lane->player->legs, block, item->value), 0);
	lane->addr += itrace_block__size_of(block, item->value);
}

/* An interrupt can come before the target of a branch has run, as when that faults. */
static void arrive_before_running(struct lane *lane)
{
	struct flow_place place = {};

	if (itrace_mapping__has(lane->mapping, lane->addr))
		place = flow_functions__find(lane->player->legs.functions,
					     itrace_mapping__locate(lane->mapping, lane->addr));
	tell_time(lane);
	if (place.function)
		flow_stack__arrive(&lane->task->stack, place, lane->addr);
	else if (flow_stack__is_running(&lane->task->stack))
		flow_stack__lose(&lane->task->stack);
}

static void play_branch(struct lane *lane, u32 flags, u64 to)
{
	struct flow_stack *stack = &lane->task->stack;
	bool is_traced = to && !(flags & PERF_IP_FLAG_TRACE_END);

	if (flags & PERF_IP_FLAG_TRACE_BEGIN) {
		flow_stack__start(stack);
		take_time(lane);
	} else if (flags & (PERF_IP_FLAG_ASYNC | PERF_IP_FLAG_TX_ABORT)) {
		arrive_before_running(lane);
		take_time(lane);
		if (flags & PERF_IP_FLAG_ASYNC || !is_traced)
			flow_stack__trap(stack, FLOW_INTERRUPT, lane->addr, is_traced);
		else if (flow_stack__is_running(stack))
			stack->pending = FLOW_BY_INDIRECT_JUMP;
	} else {
		flow_stack__stop(stack);
	}
	lane->addr = to;
}

static void play_samples(struct lane *lane, const struct itrace_item *item)
{
	const struct flow_player *player = lane->player;
	struct flow_thread *thread = &lane->task->stack.thread;
	struct itrace_sample samples[ITRACE_MAX_SAMPLES];
	int nr = player->trace->read_samples(player->trace->data, item, samples);

	if (flow_stack__is_running(&lane->task->stack))
		take_time(lane);
	for (const struct itrace_sample *sample = samples; sample < samples + nr; sample++) {
		for (int i = 0; i < FLOW_MAX_EVENTS && flow_thread__depth(thread); i++) {
			if (player->events[i] != sample->evsel)
				continue;

			flow_thread__charge(thread, FLOW_FIRST_EVENT + i, sample->period);
			if (thread->sink->sample && thread->is_selected)
				thread->sink->sample(thread->sink, thread, FLOW_FIRST_EVENT + i,
						     sample);
		}
	}
}

/* The time of a task that is not running is of no use yet, as its next turn may be elsewhere. */
static void end_turn(struct lane *lane)
{
	if (!lane->starts_turn && flow_stack__is_running(&lane->task->stack))
		tell_time(lane);
}

static void find_task(struct lane *lane)
{
	const struct itrace_item *item = &lane->task_item;

	lane->task = flow_tasks__switch_to(lane->player->tasks, item->value >> 32, item->value,
					   itrace_item__detail(item) - 1);
}

static void play_task(struct lane *lane, const struct itrace_item *item)
{
	if (item->head == lane->task_item.head && item->value == lane->task_item.value)
		return;

	end_turn(lane);
	lane->task_item = *item;
	find_task(lane);
	lane->starts_turn = true;
	lane->time = 0;
	lane->next_time = 0;
	lane->told_time = 0;
}

static noinline void show_item(const struct lane *lane, const struct itrace_item *item)
{
	const struct itrace_mapping *target = lane->mapping;
	struct flow_thread *thread = &lane->task->stack.thread;

	if (item + 1 < lane->end && itrace_item__type(item + 1) == ITRACE_ITEM_MAPPING &&
	    item[1].value == item->value)
		target = itrace_item__pointer(item + 1);
	thread->sink->item(thread->sink, thread, item,
			   itrace_mapping__locate(lane->mapping, lane->addr),
			   itrace_mapping__locate(target, item->value));
}

/* Plays any item but a run or a time, and returns the last item that this took. */
static noinline const struct itrace_item *play_other(struct lane *lane,
						     const struct itrace_item *item)
{
	enum itrace_item_type type = itrace_item__type(item);

	if (type == ITRACE_ITEM_MAPPING) {
		lane->mapping = itrace_item__pointer(item);
		lane->addr = item->value;
	} else if (type == ITRACE_ITEM_TASK) {
		play_task(lane, item);
	} else if (type == ITRACE_ITEM_RECORD) {
		play_samples(lane, item);
		item += itrace_item__detail(item);
	} else {
		if (lane->task->stack.thread.sink->item)
			show_item(lane, item);

		if (type == ITRACE_ITEM_PART) {
			play_part(lane, item);
		} else if (type == ITRACE_ITEM_BRANCH) {
			play_branch(lane, itrace_item__detail(item), item->value);
		} else {
			end_turn(lane);
			flow_stack__lose(&lane->task->stack);
		}
	}
	return item;
}

/* Returns the function in which a run needs nothing but to be counted. */
static __always_inline const struct flow_function *quiet_function(const struct lane *lane,
								  const bool is_detailed)
{
	const struct flow_stack *stack = &lane->task->stack;

	return is_detailed || stack->pending != FLOW_BY_JUMP || lane->starts_turn ?
	       NO_FUNCTION : stack->thread.top->function;
}

/*
 * Plays to the end of the stream, or to a turn that starts after @limit. With
 * @is_detailed, the sink or the filter looks at each run.
 */
static __always_inline void __play_items(struct lane *lane, u64 limit, const bool is_detailed)
{
	const struct flow_function *function = quiet_function(lane, is_detailed);
	const struct itrace_item *item = lane->item, *end = lane->end;
	struct flow_player *player = lane->player;
	bool times_follow = player->trace->times_follow;
	u64 nr_insns = 0, nr_steps = 0;

	for (; item < end; item++) {
		enum itrace_item_type type = itrace_item__type(item);
		struct itrace_run *run = itrace_item__pointer(item);

		if (likely(type == ITRACE_ITEM_RUN) && flow_legs__stay_in(run, function)) {
			nr_insns += run->nr_insns;
			lane->time = lane->next_time;
			lane->addr = item->value;
			continue;
		}
		if (type == ITRACE_ITEM_TIME) {
			bool is_running = function != NO_FUNCTION ||
					  (!lane->starts_turn &&
					   flow_stack__is_running(&lane->task->stack));

			if (!is_running && item->value > limit)
				break;
			nr_steps += is_running && item->value != lane->next_time;
			lane->next_time = item->value;
			lane->time = times_follow ? item->value : lane->time;
			continue;
		}

		flow_thread__charge(&lane->task->stack.thread, FLOW_INSNS, nr_insns);
		nr_insns = 0;
		if (likely(type == ITRACE_ITEM_RUN)) {
			play_legs(lane, flow_legs__of_run(&player->legs, run, lane->runs),
				  item->value);
			if (is_detailed && lane->task->stack.thread.sink->item)
				show_item(lane, item);
			lane->addr = item->value;
		} else {
			item = play_other(lane, item);
		}
		function = quiet_function(lane, is_detailed);
	}

	flow_thread__charge(&lane->task->stack.thread, FLOW_INSNS, nr_insns);
	player->nr_time_steps += nr_steps;
	lane->item = item;
}

static void play_items(struct lane *lane, u64 limit)
{
	const struct flow_tasks *tasks = lane->player->tasks;

	if (tasks->sink->item || tasks->filter->nr_times)
		__play_items(lane, limit, /*is_detailed=*/true);
	else
		__play_items(lane, limit, /*is_detailed=*/false);
}

static int read_stream(struct lane *lane)
{
	const struct itrace_stream *stream;
	enum itrace_stop stop = itrace_queue__read(lane->queue, &stream);
	u64 nr_bytes = itrace_queue__decoder(lane->queue)->nr_bytes;

	if (stop == ITRACE_STOP_FAILED)
		return -ENOMEM;

	lane->item = stream->items;
	lane->end = stream->end;
	lane->runs = stream->runs;
	lane->has_ended = stop == ITRACE_STOP_END;
	if (nr_bytes > lane->nr_bytes)
		auxtrace_progress__advance(lane->player->session, nr_bytes - lane->nr_bytes);
	lane->nr_bytes = nr_bytes;
	return session_done() ? -EINTR : 0;
}

/* The lane has ended if it has no item left after this. */
static int play_lane(struct lane *lane, u64 limit)
{
	int err = 0;

	/* Its task may have run on another CPU in the meantime. */
	find_task(lane);
	while (!err) {
		play_items(lane, limit);
		if (lane->item != lane->end || lane->has_ended)
			break;
		err = read_stream(lane);
	}
	end_turn(lane);
	return err;
}

int flow_player__play(struct flow_player *player)
{
	struct itrace_queue *queue = NULL;
	DECLARE_ARRAY(struct lane, lanes) = {};
	struct auxtrace_heap heap = {};
	int err = 0;

	player->legs.functions = player->tasks->functions;
	while (!err && (queue = itrace_engine__next_queue(player->trace->engine, queue))) {
		err = auxtrace_heap__add(&heap, lanes.nr, 0);
		*array__add(&lanes) = (struct lane){
			.player = player,
			.queue = queue,
			.task_item = itrace_item__task(-1, -1, -1),
			.starts_turn = true,
			.mapping = &itrace_unmapped,
		};
	}

	while (!err && heap.heap_cnt) {
		unsigned int nr = heap.heap_array[0].queue_nr;
		struct lane *lane = &lanes.items[nr];

		auxtrace_heap__pop(&heap);
		err = play_lane(lane, heap.heap_cnt ? heap.heap_array[0].ordinal : ~0ULL);
		if (!err && lane->item != lane->end)
			err = auxtrace_heap__add(&heap, nr, lane->item->value);
	}

	auxtrace_heap__free(&heap);
	free(lanes.items);
	flow_legs__exit(&player->legs);
	return err;
}
