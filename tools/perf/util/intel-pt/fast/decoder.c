// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"
#include "decoder.h"
#include "records.h"

/*
 * A seam is this far after its PSB packet. By then the clock has had an MTC, and
 * a new decoder has mostly come to the same state as one that has read all before.
 */
#define SEAM_DISTANCE	1024

#define NO_SEAM		(~0ULL)

/* The state of a decoder at a seam. */
struct seam {
	struct seam_key {
		struct pt_seam_state	decoder;
		u64			position, timestamp, view_time;
		u64			lost_switches, is_in_flow, is_tracing, tid;
	} key;
	struct pt_totals	totals;
};

struct pt_decoder {
	struct itrace_decoder		base;
	struct pt_source		*source;
	struct intel_pt_decoder		*ordinary;

	const struct pt_buffer		*buffer;	/* NULL before the first is read */
	u64				start;		/* the position of its first packet */
	/* Where the next chunk starts, and once its PSB has been found, where its seam is. */
	u64				seam_at;
	bool				has_found_psb, is_at_seam;
	bool				has_own_seam;	/* all before that is only to warm up */
	struct seam			own_seam;
	struct pt_totals		carry;

	/* The first branch after a gap is a slow step, from which intel-pt.c learns of the flow. */
	bool				is_in_flow;
	bool				needs_step;	/* the walker has gone as far as it can */
	bool				has_open_step;	/* its last step is not in the stream yet */
	u64				waits_until;
	u64				nr_fast_insns;
	u64				nr_skipped;	/* bytes, in search of the flow */
	bool				has_new_trace;	/* the last step is the first of it */

	struct pt_walk			walk;
	struct pt_code			code;
};

static struct pt_decoder *to_pt(const struct itrace_decoder *decoder)
{
	return container_of(decoder, struct pt_decoder, base);
}

static int get_trace(struct intel_pt_buffer *trace, void *data)
{
	struct pt_decoder *decoder = data;
	const struct pt_source *source = decoder->source;
	const struct pt_buffers *buffers = &source->buffers;
	u64 skip;

	if (!source->shared->has_chunks)
		return source->params.get_trace(trace, source->params.data);

	if (!buffers->nr || decoder->buffer == &buffers->buffers[buffers->nr - 1]) {
		trace->len = 0;
	} else if (decoder->buffer) {
		*trace = (++decoder->buffer)->trace;
	} else {
		decoder->buffer = pt_buffers__find(buffers, decoder->start);
		skip = decoder->start - decoder->buffer->position;
		*trace = decoder->buffer->trace;
		trace->buf += skip;
		trace->len -= skip;
		trace->offset += skip;
		trace->consecutive = false;
	}
	return 0;
}

/* These are the steps that the timeline knows nothing about. */
static bool is_for_session(const struct pt_decoder *decoder)
{
	return !decoder->source->shared->kernel_start ||
	       pt_handover__last_step(decoder->ordinary)->to_nr;
}

static int walk_insn(struct intel_pt_insn *insn, uint64_t *insn_cnt, uint64_t *ip, uint64_t to_ip,
		     uint64_t max_insn_cnt, void *data)
{
	struct pt_decoder *decoder = data;
	const struct pt_source *source = decoder->source;

	if (!is_for_session(decoder) && (source->shared->has_chunks || source->slice))
		return pt_code__walk_insn(&decoder->code, insn, insn_cnt, ip, to_ip, max_insn_cnt);
	if (!source->shared->makes_samples)
		return -EINVAL;
	return source->params.walk_insn(insn, insn_cnt, ip, to_ip, max_insn_cnt,
					source->params.data);
}

static void note_cycles(enum intel_pt_cycles_change kind, void *data)
{
	struct pt_decoder *decoder = data;
	struct itrace_stream *stream = decoder->code.steps.stream;
	struct pt_cycles_change change = pt_handover__cycles(decoder->ordinary, kind);

	if (decoder->source->shared->makes_samples && !itrace_stream__is_overfull(stream))
		memcpy(itrace_stream__add_record(stream, sizeof(change), PT_RECORD_CYCLES), &change,
		       sizeof(change));
}

static bool pgd_ip(uint64_t ip, void *data)
{
	const struct intel_pt_params *params = &((struct pt_decoder *)data)->source->params;

	return params->pgd_ip(ip, params->data);
}

static int lookahead(void *data, intel_pt_lookahead_cb_t cb, void *cb_data)
{
	const struct intel_pt_params *params = &((struct pt_decoder *)data)->source->params;

	return params->lookahead(params->data, cb, cb_data);
}

static void aim_at_chunk(struct pt_decoder *decoder, u64 chunk)
{
	const struct pt_source *source = decoder->source;
	u64 start = chunk * source->shared->chunk_size;

	decoder->base.next_chunk = chunk;
	decoder->seam_at = start < source->buffers.size ? start : NO_SEAM;
	decoder->has_found_psb = false;
	decoder->is_at_seam = false;
}

static struct pt_decoder *new_decoder(struct pt_source *source, u64 start)
{
	struct pt_decoder *decoder = malloc(sizeof(*decoder));
	struct intel_pt_params params = source->params;

	if (!decoder)
		return NULL;

	params.cycles_change = note_cycles;
	params.get_trace = get_trace;
	params.walk_insn = walk_insn;
	params.pgd_ip = params.pgd_ip && !source->shared->has_chunks ? pgd_ip : NULL;
	params.lookahead = lookahead;
	params.data = decoder;
	params.blocks_before_psb &= !start;

	*decoder = (struct pt_decoder){
		.base.nr_bytes = start,
		.source = source,
		.ordinary = intel_pt_decoder_new(&params),
		.start = start,
		.walk.view = &decoder->code.view,
	};
	if (!decoder->ordinary) {
		free(decoder);
		return NULL;
	}
	pt_code__init(&decoder->code, source);
	return decoder;
}

struct itrace_decoder *pt_decoder__new(struct pt_source *source)
{
	struct pt_decoder *decoder = new_decoder(source, 0);

	if (!decoder)
		return NULL;

	decoder->has_own_seam = true;
	aim_at_chunk(decoder, 1);
	return &decoder->base;
}

static bool find_psb(const struct pt_source *source, u64 chunk, u64 *position)
{
	u64 size = source->shared->chunk_size;

	return pt_buffers__find_psb(&source->buffers, chunk * size, (chunk + 1) * size, position);
}

static struct itrace_decoder *start_decoder(void *source, u64 chunk)
{
	struct pt_decoder *decoder;
	u64 psb;

	decoder = find_psb(source, chunk, &psb) ? new_decoder(source, psb) : NULL;
	if (!decoder)
		return NULL;

	decoder->base.next_chunk = chunk;
	decoder->seam_at = psb + SEAM_DISTANCE;
	decoder->has_found_psb = true;
	return &decoder->base;
}

static void delete_decoder(struct itrace_decoder *base)
{
	intel_pt_decoder_free(to_pt(base)->ordinary);
	free(to_pt(base));
}

static u64 position(const struct pt_decoder *decoder)
{
	const struct pt_buffer *buffer = decoder->buffer;

	if (!buffer)
		return decoder->start;
	return buffer->position + buffer->trace.len - pt_handover__bytes_left(decoder->ordinary);
}

static bool has_reached_seam(struct pt_decoder *decoder)
{
	while (!decoder->has_found_psb && position(decoder) >= decoder->seam_at) {
		u64 psb;

		decoder->has_found_psb = find_psb(decoder->source, decoder->base.next_chunk, &psb);
		if (decoder->has_found_psb)
			decoder->seam_at = psb + SEAM_DISTANCE;
		else
			aim_at_chunk(decoder, decoder->base.next_chunk + 1);
	}
	return position(decoder) >= decoder->seam_at && pt_handover__is_settled(decoder->ordinary);
}

static void describe_seam(const struct pt_decoder *decoder, struct seam *seam)
{
	seam->key.position = position(decoder);
	seam->key.timestamp = decoder->code.timestamp;
	seam->key.view_time = decoder->code.view_time;
	seam->key.lost_switches = decoder->code.lost_switches;
	seam->key.is_tracing = decoder->code.is_tracing;
	seam->key.tid = decoder->code.view.tid;
	seam->key.is_in_flow = decoder->is_in_flow;
	pt_handover__seam_state(decoder->ordinary, &seam->key.decoder);
	seam->totals = pt_handover__totals(decoder->ordinary);
}

static bool join_decoders(struct itrace_decoder *earlier_base, struct itrace_decoder *later_base)
{
	struct pt_decoder *earlier = to_pt(earlier_base), *later = to_pt(later_base);
	const struct pt_totals *counted = &later->own_seam.totals;
	struct seam seam;

	describe_seam(earlier, &seam);
	pt_buffers__release(&earlier->source->buffers, seam.key.position);
	if (!later->has_own_seam || memcmp(&seam.key, &later->own_seam.key, sizeof(seam.key)) != 0)
		return false;

	later->carry = (struct pt_totals){
		.insns = earlier->carry.insns + seam.totals.insns - counted->insns,
		.cycles = earlier->carry.cycles + seam.totals.cycles - counted->cycles,
		.bytes = earlier->carry.bytes + seam.totals.bytes - counted->bytes,
	};
	later->nr_fast_insns += earlier->nr_fast_insns;
	later->nr_skipped += earlier->nr_skipped;
	return true;
}

/* For samples, intel-pt.c knows the task, and a step has its own addresses. */
static void start_stream(struct pt_decoder *decoder, struct itrace_stream *stream)
{
	struct pt_steps *steps = &decoder->code.steps;
	const struct itrace_mapping *mapping = steps->mapping;

	stream->end = stream->items;
	pt_steps__begin(steps, stream);
	if (decoder->source->shared->makes_samples)
		return;

	pt_steps__set_task(steps, &decoder->code.view, decoder->source->cpu);
	pt_steps__go_to(steps, mapping ?: &itrace_unmapped, steps->addr);
}

/* Returns the time from which only slow steps may be taken. */
static u64 walker_until(const struct pt_decoder *decoder)
{
	const struct pt_source *source = decoder->source;
	const struct pt_shared *shared = source->shared;
	const struct pt_slice *slice;

	if (!shared->has_walker || !shared->kernel_start || !decoder->is_in_flow)
		return 0;
	if (shared->has_chunks)
		return decoder->code.view.until;

	slice = source->slice;
	return slice && *slice->timestamp < slice->fast_until ? slice->fast_until : 0;
}

static void walk(struct pt_decoder *decoder, struct itrace_stream *stream)
{
	const struct pt_shared *shared = decoder->source->shared;
	struct pt_steps *steps = &decoder->code.steps;
	struct pt_walk *walk = &decoder->walk;
	struct pt_flow *flow = &walk->flow;
	u64 here = position(decoder);
	u64 to_seam = decoder->seam_at - min(here, decoder->seam_at);

	decoder->needs_step = true;
	walk->until = walker_until(decoder);
	if (!walk->until || !pt_handover__to_walker(decoder->ordinary, flow) ||
	    max(flow->clock.timestamp, decoder->code.timestamp) >= walk->until)
		return;

	walk->mapping = itrace_view__find(walk->view, flow->ip);
	if (!walk->mapping || !walk->mapping->region)
		return;

	walk->stream = stream;
	walk->output = shared->output;
	walk->samples_every_insn = shared->samples_every_insn;
	walk->approximates_ipc = shared->approximates_ipc;
	walk->reports_every_time = shared->keeps_order;
	walk->limit = to_seam < (u64)(flow->end - flow->at) ? flow->at + to_seam : flow->end;
	if (shared->output != PT_WALK_NOTHING)
		pt_steps__go_to(steps, walk->mapping, flow->ip);

	pt_walk__run(walk);
	pt_handover__to_decoder(decoder->ordinary, flow);
	steps->mapping = walk->mapping;
	steps->addr = flow->ip;
	decoder->nr_fast_insns += flow->nr_insns;
	if (flow->last_run && shared->has_chunks)
		pt_code__follow_time(&decoder->code, flow->sample_timestamp);

	/* It can go on if it has only stopped to let the caller look at the stream or the seam. */
	if (itrace_stream__is_full(stream) ||
	    (to_seam && position(decoder) >= decoder->seam_at))
		decoder->needs_step = false;
}

/* Returns true if the next step can be taken now. Otherwise *@stop says why not. */
static bool can_step(struct pt_decoder *decoder, const struct itrace_stream *stream,
		     enum itrace_stop *stop)
{
	const struct pt_source *source = decoder->source;
	u64 ip = pt_handover__next_ip(decoder->ordinary);

	decoder->waits_until = 0;
	if (source->shared->has_chunks && !is_for_session(decoder) &&
	    (!ip || pt_code__is_ready(&decoder->code, ip, &decoder->waits_until)))
		return true;

	*stop = ITRACE_STOP_NEEDS_MAIN;
	if (!decoder->code.is_joined)
		return false;
	if (!source->shared->makes_samples)
		return true;

	/* The session must be where it would be without the fast path. */
	if (stream->end == stream->items)
		return !source->slice || decoder->waits_until < source->slice->next_record;
	*stop = ITRACE_STOP_FULL;
	return false;
}

static void step(struct pt_decoder *decoder)
{
	const struct intel_pt_state *state = pt_handover__last_step(decoder->ordinary);
	u64 start = position(decoder), trace_nr = state->trace_nr;
	bool is_lost = state->err;

	pt_records__step(decoder->ordinary);
	if (is_lost || (state->err && state->err != INTEL_PT_ERR_NODATA))
		decoder->nr_skipped += position(decoder) - start;
	decoder->has_new_trace = state->trace_nr != trace_nr;

	if (state->err)
		decoder->is_in_flow = false;
	else if (state->type & INTEL_PT_BRANCH)
		decoder->is_in_flow = state->to_ip;
	pt_code__follow_step(&decoder->code, state);
	decoder->needs_step = false;
	decoder->has_open_step = true;
}

static void add_time(struct pt_decoder *decoder, const struct intel_pt_state *state)
{
	if (decoder->source->shared->has_times)
		pt_steps__add_time(&decoder->code.steps, state->timestamp);
}

/* A reader must know the task and the time before the flow starts. */
static void add_step_in_order(struct pt_decoder *decoder, const struct intel_pt_state *state,
			      const struct itrace_mapping *target)
{
	const struct pt_source *source = decoder->source;
	struct pt_code *code = &decoder->code;
	/* A snapshot starts in the middle of the flow, at a PSB and without a branch. */
	bool starts_at_psb = decoder->has_new_trace && !state->err &&
			     !(state->type & INTEL_PT_BRANCH) && state->from_ip;

	if (starts_at_psb || (!state->err && state->type & INTEL_PT_BRANCH &&
			      (!state->from_ip || state->type & INTEL_PT_TRACE_BEGIN)))
		pt_steps__set_task(&code->steps, &code->view, source->cpu);
	add_time(decoder, state);
	if (starts_at_psb)
		pt_steps__add_start(&code->steps, state->from_ip);

	code->has_failed |= !pt_steps__end(&code->steps, state, target);
	if (!state->err && state->type & INTEL_PT_BLK_ITEMS && source->shared->has_pebs)
		pt_steps__add_pebs(&code->steps, state, source->queue_nr);
	if (pt_steps__set_task(&code->steps, &code->view, source->cpu))
		add_time(decoder, state);
}

/* Returns false if that needs the main thread. */
static bool add_step(struct pt_decoder *decoder, struct itrace_stream *stream)
{
	const struct intel_pt_state *state = pt_handover__last_step(decoder->ordinary);
	const struct itrace_mapping *target = &itrace_unmapped;
	struct pt_code *code = &decoder->code;

	if (decoder->source->shared->makes_samples) {
		pt_steps__add_record(stream, state);
		decoder->has_open_step = false;
		return true;
	}

	if (!state->err && state->type & INTEL_PT_BRANCH && state->to_ip && !state->to_nr)
		target = pt_code__find(code, state->to_ip);
	if (!target)
		return false;

	if (decoder->source->shared->is_ordered) {
		add_step_in_order(decoder, state, target);
	} else {
		code->has_failed |= !pt_steps__end(&code->steps, state, target);
		pt_steps__set_task(&code->steps, &code->view, decoder->source->cpu);
	}
	decoder->has_open_step = false;
	return true;
}

/* Returns true if the decoder has come to its own seam, or to none, and so goes on. */
static bool passes_seam(struct pt_decoder *decoder, struct itrace_stream *stream)
{
	while (has_reached_seam(decoder)) {
		if (decoder->has_own_seam) {
			decoder->is_at_seam = true;
			return false;
		}
		describe_seam(decoder, &decoder->own_seam);
		decoder->has_own_seam = true;
		decoder->nr_fast_insns = 0;
		decoder->nr_skipped = 0;
		aim_at_chunk(decoder, decoder->base.next_chunk + 1);
		start_stream(decoder, stream);
	}
	return true;
}

static enum itrace_stop decode_steps(struct pt_decoder *decoder, struct itrace_stream *stream)
{
	enum itrace_stop stop;

	for (;;) {
		if (decoder->has_open_step) {
			if (!add_step(decoder, stream))
				return ITRACE_STOP_NEEDS_MAIN;
			if (decoder->code.has_failed)
				return ITRACE_STOP_FAILED;
			if (pt_handover__last_step(decoder->ordinary)->err == INTEL_PT_ERR_NODATA)
				return ITRACE_STOP_END;
		}

		if (itrace_stream__is_full(stream))
			return decoder->has_own_seam ? ITRACE_STOP_FULL : ITRACE_STOP_FAILED;
		if (!passes_seam(decoder, stream))
			return ITRACE_STOP_SEAM;

		if (!decoder->needs_step)
			walk(decoder, stream);
		else if (can_step(decoder, stream, &stop))
			step(decoder);
		else
			return stop;

		if (decoder->has_open_step && !decoder->source->shared->has_chunks) {
			add_step(decoder, stream);
			return decoder->code.has_failed ? ITRACE_STOP_FAILED : ITRACE_STOP_FULL;
		}
	}
}

static enum itrace_stop decode(struct itrace_decoder *base, struct itrace_stream *stream,
			       bool is_joined)
{
	struct pt_decoder *decoder = to_pt(base);
	enum itrace_stop stop;

	if (decoder->is_at_seam)
		aim_at_chunk(decoder, base->next_chunk + 1);
	pt_code__resume(&decoder->code, is_joined);
	if (stream->end == stream->items)
		start_stream(decoder, stream);

	stop = decode_steps(decoder, stream);
	base->nr_bytes = position(decoder);
	if (is_joined)
		pt_buffers__release(&decoder->source->buffers, base->nr_bytes);
	return stop;
}

const struct itrace_decoder_ops pt_decoder_ops = {
	.start	= start_decoder,
	.decode	= decode,
	.join	= join_decoders,
	.delete	= delete_decoder,
};

struct intel_pt_decoder *pt_decoder__ordinary(struct itrace_decoder *decoder)
{
	return to_pt(decoder)->ordinary;
}

const struct pt_totals *pt_decoder__carry(const struct itrace_decoder *decoder)
{
	return &to_pt(decoder)->carry;
}

u64 pt_decoder__waits_until(const struct itrace_decoder *decoder)
{
	return to_pt(decoder)->waits_until;
}

u64 pt_decoder__nr_skipped(const struct itrace_decoder *decoder)
{
	return to_pt(decoder)->nr_skipped;
}

void pt_decoder__count_insns(const struct itrace_decoder *base, u64 *all, u64 *fast)
{
	const struct pt_decoder *decoder = to_pt(base);

	*all = decoder->carry.insns + pt_handover__totals(decoder->ordinary).insns;
	*fast = decoder->nr_fast_insns;
}
