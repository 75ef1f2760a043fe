// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/auxtrace/config.h"
#include "util/auxtrace/progress.h"
#include "util/debug.h"
#include "util/intel-pt/pebs/pebs.h"
#include "util/recording/recording.h"
#include "util/sort.h"
#include "util/tsc.h"
#include "fast.h"
#include "replay.h"
#include "steps.h"
#include "x86.h"

#define CTL_CYC_ENABLE	2

/* If the main thread looks at each branch, it is the limit, and more would only take memory. */
#define THREADS_IN_ORDER	3

struct pt_fast {
	struct pt_fast_params	params;
	struct pt_shared	shared;
	struct itrace_blocks	blocks;
	enum pt_replay_output	output;
	const char		*walker_obstacle, *chunk_obstacle;
	struct list_head	queues;
};

struct pt_fast_queue {
	struct list_head	node;
	struct pt_source	source;
	struct pt_replay	replay;
};

static struct itrace_consumer *consumer_of(const struct pt_fast_params *params)
{
	return recording__of(params->session)->itrace.consumer;
}

static bool has_period_1(const struct intel_pt_params *decoder)
{
	return decoder->period_type == INTEL_PT_PERIOD_INSTRUCTIONS && decoder->period == 1;
}

/* Each of the next three returns why that cannot be used, or NULL if it can. */

static const char *engine_obstacle(const struct pt_fast_params *params,
				   const struct intel_pt_params *decoder)
{
	if (params->opts->log)
		return "--itrace=d";
	if (params->opts->vm_time_correlation)
		return "--vm-time-correlation";
	if (decoder->quick)
		return "--itrace=q, or a trace without TNT";
	if (!consumer_of(params))
		return fast_path__obstacle();
	return decoder->branch_enable ? NULL : "the trace has no branches";
}

static const char *walker_obstacle(const struct pt_fast_params *params,
				   const struct intel_pt_params *decoder)
{
	const struct itrace_synth_opts *opts = params->opts;

	if (!decoder->branch_enable)
		return "the trace has no branches";
	if (decoder->max_loops && decoder->max_loops < 2 * ITRACE_RUN_BLOCKS)
		return "intel-pt.max-loops is too low";
	if (has_period_1(decoder) && (opts->callchain || opts->last_branch || opts->cycles))
		return "--itrace=g, l or y for every instruction";
	if (params->branches.id && opts->last_branch && sort__mode == SORT_MODE__BRANCH)
		return "--itrace=bl in a report by branches";
	return fast_path__obstacle();
}

static const char *chunk_obstacle(const struct pt_fast *fast, const struct intel_pt_params *decoder)
{
	const struct pt_fast_params *params = &fast->params;
	const struct itrace_synth_opts *opts = params->opts;

	if (!fast->shared.makes_samples)
		return NULL;
	if (params->needs_session)
		return params->needs_session;
	if (decoder->branch_enable && fast->walker_obstacle)
		return fast->walker_obstacle;
	if (opts->initial_skip)
		return "--itrace=s";
	if (decoder->period_type == INTEL_PT_PERIOD_INSTRUCTIONS && !has_period_1(decoder))
		return "a period of instructions";
	return NULL;
}

static enum pt_replay_output replay_output(const struct pt_fast_params *params,
					   const struct intel_pt_params *decoder)
{
	if (has_period_1(decoder))
		return PT_REPLAY_INSTRUCTIONS;
	if (params->br_stack_sz)
		return PT_REPLAY_BRANCH_STACK;
	if (params->branches.id)
		return PT_REPLAY_BRANCHES;
	return params->thread_stack ? PT_REPLAY_CALL_STACK : PT_REPLAY_TIMES;
}

/*
 * Queues take turns whenever the time changes. Without CYC packets they share most of
 * their times, and then the order of two errors depends on all turns before.
 */
static bool keeps_order(const struct pt_fast_params *params, const struct intel_pt_params *decoder)
{
	const struct itrace_synth_opts *opts = params->opts;
	bool has_samples = opts->instructions || opts->cycles || opts->branches ||
			   opts->transactions || opts->ptwrites || opts->pwr_events ||
			   opts->intr_events || params->pebs;

	if (opts->initial_skip)
		return true;
	if (recording__of(params->session)->itrace.ignores_order)
		return false;
	return has_samples || (opts->errors && !(decoder->ctl & CTL_CYC_ENABLE));
}

static void choose_modes(struct pt_fast *fast, const struct intel_pt_params *decoder)
{
	const struct pt_fast_params *params = &fast->params;
	struct pt_shared *shared = &fast->shared;

	shared->makes_samples = !consumer_of(params);
	shared->is_ordered = shared->makes_samples || consumer_of(params)->read;
	fast->walker_obstacle = walker_obstacle(params, decoder);
	fast->chunk_obstacle = chunk_obstacle(fast, decoder);
	fast->output = replay_output(params, decoder);
	shared->keeps_order = keeps_order(params, decoder);

	shared->rules.returns_are_bits = decoder->return_compression;
	shared->chunk_size = fast_path__chunk_size();
	shared->has_chunks = !fast->chunk_obstacle;
	shared->has_times = params->tc;
	shared->has_pebs = params->pebs;
	shared->has_walker = !fast->walker_obstacle;
	shared->samples_every_insn = has_period_1(decoder);
	shared->approximates_ipc = params->opts->approx_ipc;

	if (!shared->makes_samples)
		shared->output = shared->is_ordered && shared->has_times ? PT_WALK_TIMED_RUNS :
									   PT_WALK_RUNS;
	else if (fast->output == PT_REPLAY_TIMES)
		shared->output = PT_WALK_NOTHING;
	else if (fast->output == PT_REPLAY_CALL_STACK && !shared->keeps_order)
		shared->output = PT_WALK_TIMED_CALLS;
	else
		shared->output = PT_WALK_TIMED_RUNS;
}

static int count_threads(const struct pt_fast *fast)
{
	if (!fast->shared.has_chunks || fast_path__obstacle())
		return 1;
	if (fast->output > PT_REPLAY_CALL_STACK ||
	    (fast->shared.is_ordered && !fast->shared.makes_samples))
		return min(fast_path__threads(), THREADS_IN_ORDER);
	return fast_path__threads();
}

struct pt_fast *pt_fast__new(const struct pt_fast_params *params,
			     const struct intel_pt_params *decoder)
{
	const char *obstacle = engine_obstacle(params, decoder);
	struct pt_fast *fast = obstacle ? NULL : zalloc(sizeof(*fast));
	struct pt_shared *shared;

	if (!fast) {
		fast_path__report("intel_pt", "instructions", &(struct fast_path_tally){
			.obstacle = obstacle ?: "out of memory",
		});
		return NULL;
	}

	fast->params = *params;
	INIT_LIST_HEAD(&fast->queues);
	choose_modes(fast, decoder);

	shared = &fast->shared;
	itrace_blocks__init(&fast->blocks, &shared->timeline.pokes, pt_x86__decode, NULL);
	shared->engine = itrace_engine__new(&(struct itrace_engine_params){
		.ops = &pt_decoder_ops,
		.blocks = &fast->blocks,
		.rules = &shared->rules,
		.nr_threads = count_threads(fast),
		.counter = consumer_of(params) ? consumer_of(params)->counter : NULL,
	});

	/* A consumer gets its trace at the end, when the session has been through all records. */
	if (!shared->engine ||
	    itrace_timeline__init(&shared->timeline, params->session, params->tc) ||
	    (shared->has_chunks && shared->makes_samples && params->queues->populated &&
	     itrace_timeline__scan(&shared->timeline))) {
		pt_fast__delete(fast);
		return NULL;
	}
	return fast;
}

static void report_work(const struct pt_fast *fast)
{
	const struct itrace_engine_stats *stats = itrace_engine__stats(fast->shared.engine);
	struct fast_path_tally tally = { .obstacle = fast->walker_obstacle };
	struct pt_fast_queue *queue;

	list_for_each_entry(queue, &fast->queues, node) {
		u64 all, walked;

		pt_decoder__count_insns(itrace_queue__decoder(queue->replay.queue), &all, &walked);
		tally.all += all;
		tally.fast += walked;
	}
	fast_path__report("intel_pt", "instructions", &tally);
	pr_debug("intel_pt: decoded %" PRIu64 " basic blocks\n", stats->nr_blocks);
	fast_path__report("workers", "chunks", &(struct fast_path_tally){
		.obstacle = fast->chunk_obstacle,
		.fast = stats->nr_joined,
		.all = stats->nr_joined + stats->nr_dropped,
	});
}

static void delete_queue(struct pt_fast_queue *queue)
{
	pt_synth__exit(&queue->replay.synth);
	pt_buffers__exit(&queue->source.buffers);
	free(queue);
}

void pt_fast__stop(struct pt_fast *fast)
{
	if (fast)
		itrace_engine__stop(fast->shared.engine);
}

void pt_fast__delete(struct pt_fast *fast)
{
	struct pt_fast_queue *queue, *next;

	if (!fast)
		return;

	if (fast->shared.engine) {
		itrace_engine__stop(fast->shared.engine);
		report_work(fast);
	}
	itrace_engine__delete(fast->shared.engine);
	list_for_each_entry_safe(queue, next, &fast->queues, node)
		delete_queue(queue);
	itrace_blocks__exit(&fast->blocks);
	itrace_timeline__exit(&fast->shared.timeline);
	free(fast);
}

void pt_fast__catch_up(struct pt_fast *fast)
{
	if (fast)
		itrace_timeline__catch_up(&fast->shared.timeline);
}

int pt_fast__follow(struct pt_fast *fast, const union perf_event *event,
		    const struct perf_sample *sample)
{
	return fast ? itrace_timeline__follow(&fast->shared.timeline, event, sample) : 0;
}

void pt_fast__start(struct pt_fast *fast, u64 kernel_start, u64 switch_ip, u64 ptss_ip)
{
	if (!fast)
		return;

	fast->shared.kernel_start = kernel_start;
	fast->shared.rules.stops[0] = switch_ip;
	fast->shared.rules.stops[1] = ptss_ip;
	if (fast->shared.has_chunks) {
		auxtrace_progress__start(fast->params.session,
					 auxtrace_progress__size(fast->params.queues));
		itrace_engine__start(fast->shared.engine);
	}
}

bool pt_fast__has_consumer(const struct pt_fast *fast)
{
	return fast && !fast->shared.makes_samples;
}

static int read_samples(void *data, const struct itrace_item *item, struct itrace_sample *samples)
{
	const struct pt_fast_params *params = data;
	const struct pt_pebs_record *record = (const void *)(item + 1);
	u64 time = params->tc && record->tsc ? tsc_to_perf_time(record->tsc, params->tc) : 0;
	int nr = intel_pt_pebs__identify(params->pebs, record->queue_nr, record->counters, time,
					 record->offset, samples);

	for (int i = 0; i < nr; i++)
		samples[i].ip = record->ip;
	return nr;
}

int pt_fast__consume(struct pt_fast *fast)
{
	struct itrace_trace *trace = &consumer_of(&fast->params)->trace;
	struct pt_fast_queue *queue;
	int err;

	*trace = (struct itrace_trace){
		.timeline = &fast->shared.timeline,
		.kernel_start = fast->shared.kernel_start,
		.clock = fast->params.tc,
		.why_no_clock = "the trace has no timestamps, or perf cannot convert them",
		.read_samples = read_samples,
		.data = &fast->params,
	};
	err = itrace_engine__consume(fast->shared.engine, fast->params.session);

	list_for_each_entry(queue, &fast->queues, node) {
		const struct itrace_decoder *decoder = itrace_queue__decoder(queue->replay.queue);

		trace->nr_bytes += queue->source.buffers.size;
		trace->nr_decoded_bytes += decoder->nr_bytes - pt_decoder__nr_skipped(decoder);
	}
	return err;
}

struct pt_fast_queue *pt_fast__add_queue(struct pt_fast *fast,
					 const struct pt_fast_queue_params *params)
{
	struct pt_fast_queue *queue = zalloc(sizeof(*queue));
	struct pt_shared *shared = &fast->shared;
	struct itrace_decoder *decoder = NULL;
	struct pt_source *source;

	if (!queue)
		return NULL;

	source = &queue->source;
	source->shared = shared;
	source->params = *params->decoder;
	source->tid = params->queue->tid;
	source->queue_nr = params->queue_nr;
	source->cpu = source->tid == -1 || fast->params.has_switches ? params->queue->cpu : -1;

	queue->replay.shared = shared;
	queue->replay.output = fast->output;
	queue->replay.gaps = params->gaps;
	pt_synth__init(&queue->replay.synth, &fast->params, params);

	if (!shared->has_chunks ||
	    !pt_buffers__init(&source->buffers, &fast->params, params->queue))
		decoder = pt_decoder__new(source);
	if (decoder)
		queue->replay.queue = itrace_engine__add_queue(shared->engine, decoder, source,
							       DIV_ROUND_UP(source->buffers.size,
									    shared->chunk_size));
	if (queue->replay.queue) {
		list_add_tail(&queue->node, &fast->queues);
		return queue;
	}

	if (decoder)
		pt_decoder_ops.delete(decoder);
	delete_queue(queue);
	return NULL;
}

int pt_fast_queue__run(struct pt_fast_queue *queue, struct pt_slice *slice)
{
	int err;

	queue->source.slice = slice;
	err = pt_replay__run(&queue->replay, slice);
	queue->source.slice = NULL;
	return err;
}

const struct intel_pt_state *pt_fast_queue__step(struct pt_fast_queue *queue)
{
	return pt_replay__step(&queue->replay);
}

int pt_fast_queue__fast_forward(struct pt_fast_queue *queue, u64 timestamp)
{
	struct itrace_decoder *decoder = itrace_queue__decoder(queue->replay.queue);

	return intel_pt_fast_forward(pt_decoder__ordinary(decoder), timestamp);
}
