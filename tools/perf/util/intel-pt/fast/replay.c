// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/bitops.h>

#include "util/alloc/out-of-memory.h"
#include "util/auxtrace/progress.h"
#include "util/intel-pt/gaps.h"
#include "replay.h"
#include "steps.h"

/* Besides 0 and the errors, a run can end in the middle, for the queue's turn is over. */
#define TURN_IS_OVER	INT_MAX

static enum itrace_stop read_stream(struct pt_replay *replay)
{
	const struct itrace_stream *stream;
	enum itrace_stop stop;
	u64 nr_bytes;

	stop = itrace_queue__read(replay->queue, &stream);
	/* Some callers in intel-pt.c would take an error for the end of the trace. */
	if (stop == ITRACE_STOP_FAILED)
		out_of_memory(ITRACE_RUNS_RESERVE);

	replay->item = stream ? stream->items : NULL;
	replay->end = stream ? stream->end : NULL;

	nr_bytes = itrace_queue__decoder(replay->queue)->nr_bytes;
	if (nr_bytes > replay->nr_bytes)
		auxtrace_progress__advance(replay->synth.params->session,
					   nr_bytes - replay->nr_bytes);
	replay->nr_bytes = nr_bytes;
	return stop;
}

static void commit_time(struct pt_replay *replay)
{
	u64 detail = itrace_item__detail(replay->pending_time);

	replay->timestamp = replay->pending_time->value;
	replay->has_new_time = true;
	replay->ticks += detail >> 1;
	if (replay->output > PT_REPLAY_CALL_STACK)
		replay->synth.cycles = pt_cycles__convert(&replay->cycles, replay->ticks);
	replay->synth.sample_ipc |= detail & 1;
	replay->pending_time = NULL;
}

/* With CYC packets, only the branch that one is for has an exact count. */
static void end_exact_cycles(struct pt_replay *replay)
{
	replay->synth.sample_ipc = !replay->cycles.are_counted || replay->shared->approximates_ipc;
}

/* Call this before a sample if there is a new time. Returns false if the sample has to wait. */
static bool take_new_time(struct pt_replay *replay)
{
	u64 *timestamp = replay->slice->timestamp;

	if (replay->shared->has_times)
		pt_gaps__advance(replay->synth.params->gaps, replay->gaps, replay->timestamp);
	*timestamp = max(*timestamp, replay->timestamp);
	if (*timestamp >= replay->until)
		return false;

	if (replay->output > PT_REPLAY_CALL_STACK)
		pt_synth__set_time(&replay->synth, *timestamp);
	replay->has_new_time = false;
	return true;
}

static __always_inline struct pt_step branch_step(const struct pt_replay *replay,
						  const struct itrace_run *run, unsigned int nr)
{
	const struct itrace_block *block = run->blocks[nr];
	unsigned int last = itrace_block__last(block);

	return (struct pt_step){
		.from = replay->base + block->offset + last,
		.to = nr + 1 < run->nr_blocks ? replay->base + run->blocks[nr + 1]->offset :
						replay->item->value,
		.bytes = block->bytes + last,
		.flags = block->flags,
		.length = block->last_length,
	};
}

/* Returns the count of instructions before block @nr of the current run. */
static u64 count_insns(const struct pt_replay *replay, const struct itrace_run *run,
		       unsigned int nr)
{
	u64 insn_cnt = replay->insn_cnt;

	while (nr--)
		insn_cnt += run->blocks[nr]->nr_insns;
	return insn_cnt;
}

static __always_inline int play_branch(struct pt_replay *replay, const struct itrace_run *run,
				       unsigned int nr, const enum pt_replay_output output)
{
	struct pt_synth *synth = &replay->synth;
	struct pt_step step = branch_step(replay, run, nr);

	if (!(step.flags & synth->wanted)) {
		if (run->blocks[nr]->end == ITRACE_END_INDIRECT_JUMP &&
		    pt_synth__may_unwind(synth, &step))
			return pt_synth__branch(synth, &step);
		if (output == PT_REPLAY_BRANCH_STACK)
			pt_synth__log_branch(synth, step.from, step.to);
		return 0;
	}
	if (output == PT_REPLAY_CALL_STACK && pt_synth__log_call_or_return(synth, &step))
		return 0;

	/* A branch's sample has the count only for its IPC, and few have that. */
	if (synth->sample_ipc && synth->cycles != *synth->branches.last_cyc_cnt)
		step.insn_cnt = count_insns(replay, run, nr + 1);
	return pt_synth__branch(synth, &step);
}

/* Goes through every taken branch of a run in which the time changes. */
static __always_inline int play_timed_branches(struct pt_replay *replay,
					       const struct itrace_run *run,
					       const enum pt_replay_output output)
{
	for (u32 left = run->taken >> replay->block << replay->block; left; left &= left - 1) {
		unsigned int nr = __ffs(left);
		int err;

		if (replay->pending_time && nr >= run->first_decided)
			commit_time(replay);
		if (replay->has_new_time && !take_new_time(replay)) {
			replay->block = nr;
			return TURN_IS_OVER;
		}

		err = output == PT_REPLAY_TIMES ? 0 : play_branch(replay, run, nr, output);
		end_exact_cycles(replay);
		if (unlikely(err))
			return err;
	}

	if (replay->pending_time && run->first_decided < ITRACE_RUN_BLOCKS)
		commit_time(replay);
	replay->block = 0;
	return 0;
}

static __always_inline int play_branches(struct pt_replay *replay, const struct itrace_run *run,
					 const enum pt_replay_output output)
{
	const struct pt_synth *synth = &replay->synth;
	u32 left = run->taken;
	int err = 0;

	if (unlikely(replay->pending_time || replay->has_new_time))
		return play_timed_branches(replay, run, output);

	if (output == PT_REPLAY_CALL_STACK && likely(synth->wanted == synth->later_wanted))
		left = run->stack_changes;
	if (output == PT_REPLAY_TIMES ||
	    (output == PT_REPLAY_BRANCHES && !(run->flags & synth->wanted) && !run->stack_changes))
		left = 0;

	for (; left && likely(!err); left &= left - 1)
		err = play_branch(replay, run, __ffs(left), output);
	return err;
}

/* Makes a sample of each instruction before the branch of @block. */
static int play_body(struct pt_replay *replay, const struct itrace_block *block, u64 insn_cnt)
{
	const u8 *lengths = itrace_block__lengths(block);
	struct pt_step step = {
		.from = replay->base + block->offset,
		.insn_cnt = insn_cnt,
		.bytes = block->bytes,
	};
	int err = 0;

	/* A new time comes at a branch or a slow step, so a turn can only end at the start. */
	if (block->nr_insns > 1 && replay->has_new_time && !take_new_time(replay))
		return TURN_IS_OVER;

	for (unsigned int i = 0; i + 1 < block->nr_insns && likely(!err); i++) {
		step.insn_cnt++;
		step.length = lengths[i];
		err = pt_synth__instruction(&replay->synth, &step);
		step.from += lengths[i];
		step.bytes += lengths[i];
	}
	return err;
}

static int play_instructions(struct pt_replay *replay, const struct itrace_run *run)
{
	u64 insn_cnt = count_insns(replay, run, replay->block);
	struct pt_synth *synth = &replay->synth;

	for (; replay->block < run->nr_blocks; replay->block++) {
		const struct itrace_block *block = run->blocks[replay->block];
		struct pt_step step = branch_step(replay, run, replay->block);
		bool taken = run->taken >> replay->block & 1;
		int err = replay->body_is_done ? 0 : play_body(replay, block, insn_cnt);

		if (err)
			return err;

		if (replay->pending_time && replay->block == run->first_decided)
			commit_time(replay);
		replay->body_is_done = replay->has_new_time && !take_new_time(replay);
		if (replay->body_is_done)
			return TURN_IS_OVER;

		insn_cnt += block->nr_insns;
		step.insn_cnt = insn_cnt;
		step.to = taken ? step.to : 0;
		err = pt_synth__instruction(synth, &step);
		if (!err && taken)
			err = pt_synth__branch(synth, &step);
		end_exact_cycles(replay);
		if (err)
			return err;
	}
	replay->block = 0;
	return 0;
}

/* Returns false if the turn is over. */
static __always_inline bool play_time(struct pt_replay *replay, const enum pt_replay_output output)
{
	replay->pending_time = replay->item++;
	if (output > PT_REPLAY_CALL_STACK)
		return true;

	/* If no sample needs it, a time within the turn may come at any branch. */
	if (replay->shared->output != PT_WALK_NOTHING &&
	    replay->pending_time->value >= replay->until)
		return true;

	commit_time(replay);
	return take_new_time(replay);
}

/* Plays the items up to the end of the stream or a slow step. */
static __always_inline int play_items(struct pt_replay *replay, const enum pt_replay_output output)
{
	while (replay->item < replay->end) {
		const struct itrace_item *item = replay->item;
		enum itrace_item_type type = itrace_item__type(item);

		if (likely(type == ITRACE_ITEM_RUN)) {
			const struct itrace_run *run = itrace_item__pointer(item);
			int ret = output == PT_REPLAY_INSTRUCTIONS ?
					  play_instructions(replay, run) :
					  play_branches(replay, run, output);

			if (unlikely(ret))
				return ret;
			replay->insn_cnt += run->nr_insns;
			replay->item++;
		} else if (type == ITRACE_ITEM_TIME) {
			if (!play_time(replay, output))
				return TURN_IS_OVER;
		} else if (type == ITRACE_ITEM_MAPPING) {
			replay->base =
				((const struct itrace_mapping *)itrace_item__pointer(item))->start;
			replay->item++;
		} else {
			break;
		}
	}
	return 0;
}

/* Each call is inlined with a constant, so no loop has the tests of the others. */
static int play_stream(struct pt_replay *replay)
{
	switch (replay->output) {
	case PT_REPLAY_CALL_STACK:
		return play_items(replay, PT_REPLAY_CALL_STACK);
	case PT_REPLAY_BRANCHES:
		return play_items(replay, PT_REPLAY_BRANCHES);
	case PT_REPLAY_BRANCH_STACK:
		return play_items(replay, PT_REPLAY_BRANCH_STACK);
	case PT_REPLAY_INSTRUCTIONS:
		return play_items(replay, PT_REPLAY_INSTRUCTIONS);
	case PT_REPLAY_TIMES:
	default:
		return play_items(replay, PT_REPLAY_TIMES);
	}
}

static bool is_at_step(const struct pt_replay *replay)
{
	return replay->item < replay->end && itrace_item__type(replay->item) == ITRACE_ITEM_RECORD;
}

static bool is_at_error(const struct pt_replay *replay)
{
	const struct itrace_item *item = replay->item;

	while (item->value == PT_RECORD_CYCLES)
		item = itrace_item__after_record(item);
	return item->value == PT_RECORD_ERROR;
}

static int play_to_step(struct pt_replay *replay)
{
	struct pt_slice *slice = replay->slice;
	bool has_begun = false;
	int ret = 0;

	while (!ret && !slice->resume_at && !is_at_step(replay)) {
		if (replay->item == replay->end) {
			enum itrace_stop stop = read_stream(replay);
			struct itrace_decoder *decoder = itrace_queue__decoder(replay->queue);

			if (stop == ITRACE_STOP_FAILED)
				ret = -ENOMEM;
			else if (stop == ITRACE_STOP_NEEDS_MAIN)
				slice->resume_at = pt_decoder__waits_until(decoder);
			continue;
		}

		if (!has_begun)
			pt_synth__begin(&replay->synth, slice, &replay->state);
		has_begun = true;
		ret = play_stream(replay);
	}
	if (has_begun)
		pt_synth__flush_log(&replay->synth);
	return ret;
}

int pt_replay__run(struct pt_replay *replay, struct pt_slice *slice)
{
	u64 before = *slice->timestamp;
	int ret;

	replay->slice = slice;
	replay->until = replay->shared->keeps_order ? slice->until : slice->next_record;
	replay->synth.kernel_start = replay->shared->kernel_start;
	/* intel-pt.c may have changed the queue's time. */
	replay->has_new_time = true;
	slice->resume_at = 0;

	ret = play_to_step(replay);

	/* Errors come in the order of their times, even where samples need not. */
	if (!ret && !slice->resume_at && *slice->timestamp > before &&
	    *slice->timestamp >= slice->until && is_at_error(replay))
		ret = TURN_IS_OVER;
	if (ret != TURN_IS_OVER)
		return ret;

	slice->resume_at = *slice->timestamp;
	return 0;
}

const struct intel_pt_state *pt_replay__step(struct pt_replay *replay)
{
	struct intel_pt_state *state = &replay->state;
	const struct pt_totals *carry;

	while (!is_at_step(replay)) {
		if (read_stream(replay) == ITRACE_STOP_FAILED) {
			state->err = INTEL_PT_ERR_NODATA;
			return state;
		}
	}

	carry = pt_decoder__carry(itrace_queue__decoder(replay->queue));
	for (; replay->item->value == PT_RECORD_CYCLES;
	     replay->item = itrace_item__after_record(replay->item))
		pt_cycles__change(&replay->cycles, (const void *)(replay->item + 1), carry->cycles);
	replay->item = pt_steps__read_record(replay->item, state);

	replay->ticks = carry->cycles +
			(replay->shared->approximates_ipc ? state->cycles : state->tot_cyc_cnt);
	state->tot_cyc_cnt =
		pt_cycles__convert(&replay->cycles, state->tot_cyc_cnt + carry->cycles);
	state->cycles = pt_cycles__convert(&replay->cycles, state->cycles + carry->cycles);
	state->tot_insn_cnt += carry->insns;
	state->psb_offset += carry->bytes;

	replay->insn_cnt = state->tot_insn_cnt;
	replay->timestamp = state->timestamp;
	replay->synth.cycles = replay->shared->approximates_ipc ? state->cycles :
								  state->tot_cyc_cnt;
	end_exact_cycles(replay);
	return state;
}
