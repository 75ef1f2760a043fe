// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes any trace of any code twice. The samples with the engine, on one thread
 * as for a pipe, must be the same as those of the ordinary decoder alone.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "util/auxtrace.h"
#include "util/auxtrace/runs.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "util/intel-pt/fast/fast.h"
#include "util/intel-pt/gaps.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/thread.h"
#include "util/tool.h"
#include "util/tsc.h"

/* A pattern from the input fills all that the shortest TIP can reach. */
#define CODE_SIZE	0x10000
#define PATTERN_SIZE	64
#define RET		0xc3
#define MAX_RESULTS	200
#define PID		100

enum { ERROR, BRANCH, INSTRUCTION, PEBS_ITEMS, END };

struct result {
	u64	kind, from, to, time, period, cycles;
};

struct run {
	struct input		trace;	/* first, for get_trace() */
	struct perf_tool	tool;
	struct thread		*thread;
	struct pt_fast_queue	*queue;
	bool			branches, approximate_ipc;

	u64			timestamp, last_insn_cnt, last_insns[END], last_cycles[END];
	size_t			nr_results;
	struct result		results[MAX_RESULTS];
};

static u8 pattern[PATTERN_SIZE];

static ssize_t read_code(u64 offset, u8 *bytes, ssize_t size)
{
	ssize_t nr;

	for (nr = 0; nr < size && offset + nr < CODE_SIZE; nr++)
		bytes[nr] = pattern[(offset + nr) % PATTERN_SIZE];
	return nr;
}

ssize_t __wrap_dso__data_read_offset(struct dso *dso __maybe_unused,
				     struct machine *machine __maybe_unused, u64 offset, u8 *bytes,
				     ssize_t size)
{
	return read_code(offset, bytes, size);
}

/* The simplest walk_insn callback that keeps the decoder's contract. */
static int walk_insn(struct intel_pt_insn *insn, uint64_t *count, uint64_t *ip, uint64_t to_ip,
		     uint64_t max_count, void *data __maybe_unused)
{
	*count = 0;
	for (u64 nr = 1; !to_ip || *ip != to_ip; nr++, *ip += insn->length) {
		u8 bytes[INTEL_PT_INSN_BUF_SZ];
		ssize_t size = read_code(*ip - TRACE_START, bytes, sizeof(bytes));

		if (!size || intel_pt_get_insn(bytes, size, /*x86_64=*/true, insn)) {
			*count = 0;
			return -EINVAL;
		}
		*count = nr;
		if (insn->branch != INTEL_PT_BR_NO_BRANCH || nr == max_count)
			return 0;
	}
	insn->length = 0;
	insn->op = INTEL_PT_OP_OTHER;
	return 0;
}

static int add_result(struct run *run, struct result result)
{
	if (run->nr_results == MAX_RESULTS)
		return -ENOSPC;
	run->results[run->nr_results++] = result;
	return 0;
}

static int add_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		      struct perf_sample *sample, struct evsel *evsel __maybe_unused,
		      struct machine *machine __maybe_unused)
{
	return add_result(container_of(tool, struct run, tool), (struct result){
		sample->id, sample->ip, sample->addr, sample->time, sample->period, sample->cyc_cnt
	});
}

/* Adds the sample that intel-pt.c would make of a step of the decoder. */
static int add_step(struct run *run, const struct intel_pt_state *state, u64 kind)
{
	struct result step = { kind, state->from_ip, state->to_ip, run->timestamp, .period = 1 };
	u64 cycles = run->approximate_ipc ? state->cycles : state->tot_cyc_cnt;

	if (run->approximate_ipc || state->flags & INTEL_PT_SAMPLE_IPC) {
		step.cycles = cycles - run->last_cycles[kind];
		run->last_cycles[kind] = cycles;
	}
	if (kind == INSTRUCTION) {
		step.period = state->tot_insn_cnt - run->last_insn_cnt;
		run->last_insn_cnt = state->tot_insn_cnt;
	}
	return add_result(run, step);
}

static int add_items(struct run *run, const struct intel_pt_blk_items *items)
{
	u64 sum = 0;

	for (int block = 0; block < INTEL_PT_BLK_TYPE_CNT; block++) {
		for (u32 mask = items->mask[block]; mask; mask &= mask - 1)
			sum = 31 * sum + mask + items->val[block][__builtin_ctz(mask)];
	}
	return add_result(run, (struct result){ PEBS_ITEMS, sum, .time = run->timestamp });
}

static int step(struct run *run, struct intel_pt_decoder *decoder)
{
	struct pt_slice slice = {
		.thread = run->thread,
		.pid = PID,
		.tid = PID,
		.timestamp = &run->timestamp,
		.until = ~0ULL,
		.next_record = ~0ULL,
		.fast_until = ~0ULL,
	};
	int err = run->queue ? pt_fast_queue__run(run->queue, &slice) : 0;
	const struct intel_pt_state *state;

	if (err || slice.resume_at)
		return err;

	state = run->queue ? pt_fast_queue__step(run->queue) : intel_pt_decode(decoder);
	if (state->err == INTEL_PT_ERR_NODATA)
		return add_result(run, (struct result){ END, .period = state->tot_insn_cnt }) ?:
		       -ENODATA;
	if (state->err) {
		run->timestamp = state->est_timestamp;
		return add_result(run, (struct result){ ERROR, state->from_ip, state->err });
	}

	run->timestamp = max_t(u64, run->timestamp, state->timestamp);
	if (state->type & INTEL_PT_BLK_ITEMS)
		err = add_items(run, &state->items);
	if (!err && state->type & INTEL_PT_INSTRUCTION)
		err = add_step(run, state, INSTRUCTION);
	if (!err && state->type & INTEL_PT_BRANCH && run->branches)
		err = add_step(run, state, BRANCH);
	return err;
}

static struct thread *start_program(struct perf_session *session)
{
	struct thread *thread = machine__findnew_thread(&session->machines.host, PID, PID);
	struct dso *dso = dso__new("program");
	struct map *map = map__new2(TRACE_START, dso);

	/* The engine reads such code through dso__data_read_offset(), and opens no file. */
	dso__set_binary_type(dso, DSO_BINARY_TYPE__OOL);
	dso__set_loaded(dso);
	dso__set_is_64_bit(dso, true);
	dso__data(dso)->file_size = CODE_SIZE;
	map__set_end(map, TRACE_START + CODE_SIZE);
	require(!thread__insert_map(thread, map));
	map__put(map);
	dso__put(dso);
	return thread;
}

static struct pt_fast *new_fast(struct run *run, struct perf_session *session,
				const struct intel_pt_params *decoder)
{
	static const union perf_event mmap = {
		.mmap = {
			.header = { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, sizeof(mmap.mmap) },
			.pid = PID, .tid = PID, .start = TRACE_START, .len = CODE_SIZE,
			.filename = "program",
		},
	};
	static struct auxtrace_queue queue = { .tid = PID, .cpu = -1 };
	static struct perf_tsc_conversion unchanged = { .time_mult = 1 };
	static struct itrace_synth_opts opts;
	static union perf_event event;
	static struct pt_queue_gaps queue_gaps;
	static struct pt_gaps gaps;
	struct pt_fast *fast;

	opts.instructions = true;
	opts.approx_ipc = run->approximate_ipc;
	add_event(session, (struct perf_event_attr){}, BRANCH);
	add_event(session, (struct perf_event_attr){}, INSTRUCTION);
	fast = pt_fast__new(&(struct pt_fast_params){
		.session = session,
		.opts = &opts,
		.tc = &unchanged,
		.gaps = &gaps,
		.branches.id = run->branches ? BRANCH : 0,
		.instructions.id = INSTRUCTION,
		.needs_session = "the trace comes from get_trace()",
	}, decoder);
	require(fast && !pt_fast__follow(fast, &mmap, &(struct perf_sample){}));
	pt_fast__catch_up(fast);
	pt_fast__start(fast, 1ULL << 63, 0, 0);
	run->queue = pt_fast__add_queue(fast, &(struct pt_fast_queue_params){
		.decoder = decoder,
		.queue = &queue,
		.gaps = &queue_gaps,
		.event_buf = &event,
		.last_insn_cnt = &run->last_insn_cnt,
		.last_in_insn_cnt = &run->last_insns[INSTRUCTION],
		.last_in_cyc_cnt = &run->last_cycles[INSTRUCTION],
		.last_br_insn_cnt = &run->last_insns[BRANCH],
		.last_br_cyc_cnt = &run->last_cycles[BRANCH],
	});
	require(run->queue);
	return fast;
}

static void decode(struct run *run, struct input input, bool use_fast_path)
{
	u8 flags = take(&input, 1), period = take(&input, 1) % 32;
	struct intel_pt_params params = {
		.get_trace = get_trace,
		.walk_insn = walk_insn,
		.data = run,
		.branch_enable = !(flags & 32),
		.return_compression = !(flags & 4),
		/* CYCEn, with a threshold or without */
		.ctl = flags & 8 ? 2 | 1 << 19 : 2,
		.period_type = !period ? INTEL_PT_PERIOD_NONE :
			       flags & 16 ? INTEL_PT_PERIOD_TICKS : INTEL_PT_PERIOD_INSTRUCTIONS,
		.period = period,
		.max_non_turbo_ratio = 20,
		.tsc_ctc_ratio_n = 100,
		.tsc_ctc_ratio_d = 2,
		/* The least with which the walker is used */
		.max_loops = 2 * ITRACE_RUN_BLOCKS,
	};
	struct intel_pt_decoder *decoder = intel_pt_decoder_new(&params);
	struct perf_session *session = new_session();
	struct pt_fast *fast;

	for (int i = 0; i < PATTERN_SIZE; i++)
		pattern[i] = i < PATTERN_SIZE - 1 ? take(&input, 1) : RET;
	*run = (struct run){
		.trace = start_trace(input),
		.tool.sample = add_sample,
		.thread = start_program(session),
		.branches = flags & 1,
		.approximate_ipc = flags & 2,
	};
	session->tool = &run->tool;
	require(decoder);
	fast = use_fast_path ? new_fast(run, session, &params) : NULL;

	while (!step(run, decoder))
		;

	pt_fast__delete(fast);
	intel_pt_decoder_free(decoder);
	free((void *)run->trace.data);
	thread__put(run->thread);
	delete_session(session);
}

static void print_results(const char *name, const struct run *run)
{
	for (size_t i = 0; i < run->nr_results; i++) {
		const struct result *result = &run->results[i];

		printf("%s %zu: kind %" PRIu64 ", %#" PRIx64 " to %#" PRIx64 ", time %" PRIu64
		       ", period %" PRIu64 ", %" PRIu64 " cycles\n",
		       name, i, result->kind, result->from, result->to, result->time,
		       result->period, result->cycles);
	}
	fflush(stdout);
}

void fuzz(struct input input)
{
	static struct run plain, fast;
	bool are_equal;

	decode(&plain, input, false);
	decode(&fast, input, true);
	are_equal = fast.nr_results == plain.nr_results &&
		    !memcmp(fast.results, plain.results, plain.nr_results * sizeof(*plain.results));
	if (!are_equal) {
		print_results("plain", &plain);
		print_results("fast", &fast);
	}
	require(are_equal);
}
