// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/auxtrace/progress.h"
#include "util/data.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/recording/recording.h"
#include "queues.h"

/* If the main thread looks at each branch, it is the limit, and more would only take memory. */
#define THREADS_IN_ORDER	3
/* The threads that do not exit are played last. */
#define RANK_WITHOUT_EXIT	BIT_ULL(62)
#define FIRST_POINTER_AUTH	0x44

struct area {
	struct list_head	node;
	struct cs_etm_trace	trace;
	u64			rank;
};

int cs_etm_queues__init(struct cs_etm_queues *queues, struct cs_etm_shared *shared,
			struct cs_etm_collector *collector, struct cs_etm_replay *replay)
{
	*queues = (struct cs_etm_queues){
		.shared = shared,
		.collector = collector,
		.replay = replay,
		.rules.branches_are_bits = true,
		.exits = ptr_hashmap__new(),
	};
	INIT_LIST_HEAD(&queues->areas);
	itrace_blocks__init(&queues->blocks, &shared->changes.timeline.pokes, a64_insn__decode,
			    &shared->features);
	return queues->exits ? 0 : -ENOMEM;
}

static struct itrace_consumer *consumer_of(const struct cs_etm_queues *queues)
{
	return recording__of(queues->shared->session)->itrace.consumer;
}

static struct itrace_counter *counter_of(const struct cs_etm_queues *queues)
{
	return consumer_of(queues) ? consumer_of(queues)->counter : NULL;
}

/* Returns true if the walker can follow the trace of any CPU. */
static bool survey_units(struct cs_etm_shared *shared, const struct cs_etm_ids *ids)
{
	bool is_any_supported = false;

	shared->features = A64_POINTER_AUTH;
	for (const struct cs_etm_cpu *cpu = ids->cpus; cpu < cs_etm_ids__end(ids); cpu++) {
		struct etm_config config;
		const char *obstacle = cs_etm_protocol__configure(cpu->metadata, &config);

		shared->tally.obstacle = shared->tally.obstacle ?: obstacle;
		is_any_supported |= !obstacle;
		if (config.version < FIRST_POINTER_AUTH)
			shared->features &= ~A64_POINTER_AUTH;
		if (config.traces_waits)
			shared->features |= A64_WAITS_ARE_TRACED;
	}
	return is_any_supported;
}

/* Only a 32-bit kernel has to be loaded to tell where it starts. */
static u64 find_kernel_start(struct perf_session *session)
{
	if (strcmp(perf_env__arch(&session->header.env), "arm") != 0)
		return BIT_ULL(63);
	return machine__kernel_start(&session->machines.host);
}

static int set_up(struct cs_etm_queues *queues)
{
	struct cs_etm_shared *shared = queues->shared;
	int nr_threads = 1;

	queues->is_set_up = true;
	queues->replay->is_per_thread = queues->collector->layout == CS_ETM_LAYOUT_PER_THREAD;
	shared->kernel_start = find_kernel_start(shared->session);
	shared->tally.obstacle = fast_path__obstacle();
	shared->has_walker = survey_units(shared, &queues->collector->ids) &&
			     !fast_path__obstacle();
	if (fast_path__obstacle() && shared->makes_samples)
		return 0;

	if (shared->has_walker && !perf_data__is_pipe(shared->session->data)) {
		shared->chunk_size = fast_path__chunk_size();
		nr_threads = fast_path__threads();
	}
	shared->engine = itrace_engine__new(&(struct itrace_engine_params){
		.ops = &cs_etm_decoder_ops,
		.blocks = &queues->blocks,
		.rules = &queues->rules,
		.nr_threads = counter_of(queues) ? nr_threads : min(nr_threads, THREADS_IN_ORDER),
		.counter = counter_of(queues),
	});
	return shared->engine ? 0 : -ENOMEM;
}

static int add_area(struct cs_etm_queues *queues, struct cs_etm_stream *stream)
{
	struct area *area = zalloc(sizeof(*area));
	long exit;

	if (!area)
		return -ENOMEM;

	stream->priv = area;
	list_add_tail(&area->node, &queues->areas);
	area->rank = RANK_WITHOUT_EXIT + stream->queue_nr;
	if (queues->replay->is_per_thread && hashmap__find(queues->exits, stream->tid, &exit))
		area->rank = exit;
	return cs_etm_trace__init(&area->trace, queues->shared, stream) ?:
	       cs_etm_replay__add(queues->replay, &area->trace, &area->rank);
}

int cs_etm_queues__note_exit(struct cs_etm_queues *queues, pid_t tid, u64 nr)
{
	return hashmap__set(queues->exits, tid, (long)nr, NULL, NULL);
}

static int add_areas(struct cs_etm_queues *queues)
{
	struct cs_etm_stream *stream;
	int err = 0;

	cs_etm_collector__for_each_stream(queues->collector, stream) {
		if (err || stream->priv || !stream->nr_ready)
			continue;
		err = queues->is_set_up ? 0 : set_up(queues);
		err = err ?: add_area(queues, stream);
	}
	return err;
}

/* The engine counts only once, at the end, so the streams of a pipe are counted here. */
static int count_area(struct cs_etm_queues *queues, struct area *area)
{
	struct itrace_counter *counter = counter_of(queues);
	enum itrace_stop stop = ITRACE_STOP_FULL;
	const struct itrace_stream *items;
	int err = 0;

	queues->counts = queues->counts ?: counter->begin(counter);
	while (!err && stop != ITRACE_STOP_END) {
		stop = cs_etm_trace__read(&area->trace, &items);
		if (stop == ITRACE_STOP_FAILED || !queues->counts)
			return -ENOMEM;

		err = counter->count(queues->counts, items);
		if (!err && itrace_runs__is_full(items->runs))
			err = counter->drop_runs(queues->counts);
	}
	return err;
}

int cs_etm_queues__advance(struct cs_etm_queues *queues, u64 horizon)
{
	int err = add_areas(queues);
	struct area *area;

	if (!err && queues->shared->makes_samples)
		err = cs_etm_replay__run(queues->replay, horizon);

	list_for_each_entry(area, &queues->areas, node) {
		struct cs_etm_stream *stream = area->trace.stream;

		if (!err && !queues->shared->makes_samples &&
		    cs_etm_trace__position(&area->trace) < stream->nr_ready)
			err = count_area(queues, area);
		if (!err)
			cs_etm_stream__drop(stream, cs_etm_trace__position(&area->trace));
	}
	return err;
}

static int end_counts(struct cs_etm_queues *queues)
{
	void *counts = queues->counts;

	queues->counts = NULL;
	return counts ? counter_of(queues)->end(counter_of(queues), counts) : 0;
}

static int consume(struct cs_etm_queues *queues)
{
	struct cs_etm_shared *shared = queues->shared;

	consumer_of(queues)->trace = (struct itrace_trace){
		.timeline = &shared->changes.timeline,
		.kernel_start = shared->kernel_start,
		.clock = shared->has_clock ? &shared->clock : NULL,
		.why_no_clock = queues->replay->has_timestamps ?
				"the timestamps are of a clock whose rate is not known" :
				"the trace has no timestamps",
		.times_follow = true,
	};
	return end_counts(queues) ?: itrace_engine__consume(shared->engine, shared->session);
}

int cs_etm_queues__finish(struct cs_etm_queues *queues)
{
	struct cs_etm_shared *shared = queues->shared;
	bool is_pipe = perf_data__is_pipe(shared->session->data);
	int err = queues->is_set_up ? 0 : set_up(queues);
	struct area *area;
	u64 size = 0;

	err = err ?: is_pipe && !shared->has_reader ? cs_etm_queues__advance(queues, -1ULL) :
						      add_areas(queues);
	if (err)
		return err;

	list_for_each_entry(area, &queues->areas, node)
		size += area->trace.stream->size;
	auxtrace_progress__start(shared->session, is_pipe ? 0 : size);

	if (!shared->makes_samples) {
		err = consume(queues);
	} else {
		if (shared->engine)
			itrace_engine__start(shared->engine);
		err = cs_etm_replay__finish(queues->replay);
	}
	/* Remove the bar, as a summary may be printed next. */
	auxtrace_progress__finish(shared->session);
	return err;
}

void cs_etm_queues__stop(struct cs_etm_queues *queues)
{
	if (queues->shared && queues->shared->engine) {
		end_counts(queues);
		itrace_engine__stop(queues->shared->engine);
	}
}

void cs_etm_queues__exit(struct cs_etm_queues *queues)
{
	struct cs_etm_shared *shared = queues->shared;
	struct area *area, *next;

	if (!shared)
		return;

	cs_etm_queues__stop(queues);
	if (queues->is_set_up)
		fast_path__report("cs_etm", "bytes", &shared->tally);
	if (shared->engine) {
		const struct itrace_engine_stats *stats = itrace_engine__stats(shared->engine);

		fast_path__report("workers", "chunks", &(struct fast_path_tally){
			.obstacle = shared->chunk_size ? NULL : "a pipe, or a trace for OpenCSD",
			.fast = stats->nr_joined,
			.all = stats->nr_joined + stats->nr_dropped,
		});
	}

	itrace_engine__delete(shared->engine);
	list_for_each_entry_safe(area, next, &queues->areas, node) {
		cs_etm_trace__exit(&area->trace);
		free(area);
	}
	itrace_blocks__exit(&queues->blocks);
	hashmap__free(queues->exits);
}
