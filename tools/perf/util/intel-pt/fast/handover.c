// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/build_bug.h>

#include "handover.h"

#define MAX_BLIND_STEPS	4

static_assert(PT_STACK_SIZE == INTEL_PT_BLK_SIZE, "the walker borrows a block of the stack");

static bool has_period_1(const struct intel_pt_decoder *decoder)
{
	return decoder->period_type == INTEL_PT_PERIOD_INSTRUCTIONS && decoder->period == 1;
}

static bool is_in_tnt(const struct intel_pt_decoder *decoder)
{
	return decoder->pkt_state == INTEL_PT_STATE_TNT ||
	       decoder->pkt_state == INTEL_PT_STATE_TNT_CONT;
}

/* After many direct branches in a row, the decoder has to go on looking for an endless loop. */
static bool is_in_flow(const struct intel_pt_decoder *decoder)
{
	return (decoder->pkt_state == INTEL_PT_STATE_IN_SYNC || is_in_tnt(decoder)) &&
	       decoder->pge && decoder->no_progress < MAX_BLIND_STEPS &&
	       decoder->pkt_ctx == INTEL_PT_NO_CTX && !decoder->next_buf &&
	       decoder->len > (size_t)decoder->pkt_step + INTEL_PT_PKT_MAX_SZ;
}

static bool is_plain(const struct intel_pt_decoder *decoder)
{
	bool near_guest = decoder->nr || decoder->next_nr || decoder->state.to_nr ||
			  decoder->pip_payload & 1;
	bool has_event = decoder->iflag != decoder->next_iflag || decoder->cbr != decoder->cbr_seen;
	bool lacks_mtc_bits = decoder->have_tma && decoder->mtc_shift > 8 &&
			      decoder->fixup_last_mtc;
	/* Only a damaged trace has more cycles than an item of the stream can hold. */
	bool is_damaged = (decoder->tot_cyc_cnt - decoder->sample_tot_cyc_cnt) >> 58;

	return !near_guest && !has_event && !lacks_mtc_bits && !is_damaged && !decoder->tx_flags &&
	       !decoder->emulated_ptwrite && !(has_period_1(decoder) && decoder->period_insn_cnt);
}

/* The decoder has no room for its stack until the first call. Empty room means the same to it. */
static bool lend_stack(struct intel_pt_stack *stack, struct pt_flow *flow)
{
	if (!stack->blk) {
		stack->blk = stack->spare ?: malloc(sizeof(*stack->blk));
		if (!stack->blk)
			return false;
		stack->blk->prev = NULL;
		stack->spare = NULL;
	}
	flow->stack = stack->blk->ip;
	flow->depth = stack->pos;
	flow->has_deeper_stack = stack->blk->prev;
	return true;
}

static void lend_period(const struct intel_pt_decoder *decoder, struct pt_flow *flow)
{
	flow->period_end = PT_NO_PERIOD_END;
	flow->period_ticks = 0;

	if (decoder->period_type == INTEL_PT_PERIOD_TICKS) {
		flow->period_ticks = min_t(u64, decoder->period_ticks, PT_NO_PERIOD_END);
		/* After a gap, the decoder starts a period one tick early. */
		flow->period_end_time = decoder->last_masked_timestamp + decoder->period_ticks -
					!decoder->continuous_period;
	} else if (decoder->period_type == INTEL_PT_PERIOD_INSTRUCTIONS && !has_period_1(decoder)) {
		flow->period_end = decoder->period > decoder->period_insn_cnt ?
				   min_t(u64, decoder->period - decoder->period_insn_cnt,
					 PT_NO_PERIOD_END) : 0;
	}
}

static void lend_clock(const struct intel_pt_decoder *decoder, struct pt_flow *flow)
{
	flow->clock = (struct pt_clock){
		.timestamp = decoder->timestamp,
		.have_tma = decoder->have_tma,
		.mtc_shift = decoder->mtc_shift,
		.tsc_ctc_mult = decoder->tsc_ctc_mult,
		.tsc_ctc_ratio_n = decoder->tsc_ctc_ratio_n,
		.tsc_ctc_ratio_d = decoder->tsc_ctc_ratio_d,
		.last_mtc = decoder->last_mtc,
		.ctc_timestamp = decoder->ctc_timestamp,
		.ctc_delta = decoder->ctc_delta,
		.have_cyc = decoder->have_cyc,
		.has_threshold = decoder->cyc_threshold,
		.have_calc_cyc_to_tsc = decoder->have_calc_cyc_to_tsc,
		.cbr_cyc_to_tsc = decoder->cbr ? decoder->cbr_cyc_to_tsc : 0,
		.calc_cyc_to_tsc = decoder->calc_cyc_to_tsc,
		.cyc_ref_timestamp = decoder->cyc_ref_timestamp,
		.cycle_cnt = decoder->cycle_cnt,
		.tot_cyc_cnt = decoder->tot_cyc_cnt,
		.cyc_cnt_timestamp = decoder->cyc_cnt_timestamp,
		.base_cyc_cnt = decoder->base_cyc_cnt,
		.sample_cyc = decoder->sample_cyc,
		.after_cyc = decoder->packet.type == INTEL_PT_CYC ? flow->at : NULL,
	};
	flow->timestamp_insn = -decoder->timestamp_insn_cnt;
	flow->is_pending = true;
	flow->sample_timestamp = decoder->sample_timestamp;
	flow->sample_insn = -decoder->sample_insn_cnt;
	flow->sample_cycles = decoder->state.cycles;
	flow->exact_cycles = decoder->sample_tot_cyc_cnt;
}

bool pt_handover__to_walker(struct intel_pt_decoder *decoder, struct pt_flow *flow)
{
	if (!is_in_flow(decoder) || !is_plain(decoder) || !lend_stack(&decoder->stack, flow))
		return false;

	flow->at = decoder->buf + decoder->pkt_step;
	flow->end = decoder->buf + decoder->len - INTEL_PT_PKT_MAX_SZ;
	flow->ip = decoder->ip;
	flow->last_ip = decoder->last_ip;
	flow->has_read_ip = decoder->have_last_ip;
	flow->tnt = decoder->tnt.payload;
	flow->nr_tnt = is_in_tnt(decoder) ? decoder->tnt.count : 0;
	lend_clock(decoder, flow);
	lend_period(decoder, flow);
	return true;
}

static void take_back_clock(struct intel_pt_decoder *decoder, const struct pt_flow *flow)
{
	const struct pt_clock *clock = &flow->clock;

	decoder->timestamp = clock->timestamp;
	decoder->last_mtc = clock->last_mtc;
	decoder->ctc_delta = clock->ctc_delta;
	decoder->have_calc_cyc_to_tsc = clock->have_calc_cyc_to_tsc;
	decoder->calc_cyc_to_tsc = clock->calc_cyc_to_tsc;
	decoder->cyc_ref_timestamp = clock->cyc_ref_timestamp;
	decoder->cycle_cnt = clock->cycle_cnt;
	decoder->tot_cyc_cnt = clock->tot_cyc_cnt;
	decoder->sample_cyc = clock->sample_cyc;
	/* Of the last packet, the decoder only asks whether it was a CYC. */
	decoder->packet.type = clock->after_cyc == flow->at ? INTEL_PT_CYC : INTEL_PT_TNT;

	decoder->timestamp_insn_cnt = flow->nr_insns - flow->timestamp_insn;
	decoder->sample_timestamp = flow->sample_timestamp;
	decoder->sample_insn_cnt = flow->nr_insns - flow->sample_insn;
	decoder->state.cycles = flow->sample_cycles;
	decoder->sample_tot_cyc_cnt = flow->exact_cycles;
}

void pt_handover__to_decoder(struct intel_pt_decoder *decoder, const struct pt_flow *flow)
{
	size_t nr_bytes = flow->at - decoder->buf;

	if (flow->has_decided)
		decoder->no_progress = 0;

	decoder->buf = flow->at;
	decoder->pos += nr_bytes;
	decoder->len -= nr_bytes;
	decoder->pkt_step = 0;

	decoder->ip = flow->ip;
	decoder->last_ip = flow->last_ip;
	decoder->have_last_ip = flow->has_read_ip;
	decoder->tnt.payload = flow->tnt;
	decoder->tnt.count = flow->nr_tnt;
	if (!flow->nr_tnt)
		decoder->pkt_state = INTEL_PT_STATE_IN_SYNC;
	else
		decoder->pkt_state = flow->is_pending ? INTEL_PT_STATE_TNT :
							INTEL_PT_STATE_TNT_CONT;
	decoder->stack.pos = flow->depth;

	decoder->tot_insn_cnt += flow->nr_insns;
	if (!has_period_1(decoder))
		decoder->period_insn_cnt += flow->nr_insns;
	take_back_clock(decoder, flow);

	/* If the decoder's next step walks no instruction, it reports the last one. */
	if (flow->last_run) {
		const struct itrace_block *block =
			flow->last_run->blocks[flow->last_run->nr_blocks - 1];

		decoder->state.insn_op = block->op;
		decoder->state.insn_len = block->last_length;
		memcpy(decoder->state.insn, block->bytes + itrace_block__last(block),
		       INTEL_PT_INSN_BUF_SZ);
	}
}

const struct intel_pt_state *pt_handover__last_step(const struct intel_pt_decoder *decoder)
{
	return &decoder->state;
}

u64 pt_handover__next_ip(const struct intel_pt_decoder *decoder)
{
	bool is_lost = decoder->pkt_state == INTEL_PT_STATE_NO_PSB ||
		       decoder->pkt_state == INTEL_PT_STATE_NO_IP ||
		       decoder->pkt_state == INTEL_PT_STATE_ERR_RESYNC;

	/* After damage, the decoder may follow packets though it has not seen tracing begin. */
	return decoder->branch_enable && !is_lost ? decoder->ip : 0;
}

size_t pt_handover__bytes_left(const struct intel_pt_decoder *decoder)
{
	return decoder->len - min_t(size_t, decoder->len, decoder->pkt_step) + decoder->next_len;
}

struct pt_cycles_change pt_handover__cycles(const struct intel_pt_decoder *decoder,
					    enum intel_pt_cycles_change kind)
{
	return (struct pt_cycles_change){
		.kind = kind,
		.cycles_per_tick = decoder->tsc_to_cyc,
		.ticks = { decoder->tot_cyc_cnt, decoder->sample_tot_cyc_cnt,
			   decoder->state.cycles },
	};
}

struct pt_totals pt_handover__totals(const struct intel_pt_decoder *decoder)
{
	return (struct pt_totals){
		.insns = decoder->tot_insn_cnt,
		.cycles = decoder->tot_cyc_cnt,
		.bytes = decoder->pos + decoder->pkt_step,
	};
}

bool pt_handover__is_settled(const struct intel_pt_decoder *decoder)
{
	bool awaits_fup = decoder->set_fup_tx_flags || decoder->set_fup_ptw ||
			  decoder->set_fup_mwait || decoder->set_fup_pwre ||
			  decoder->set_fup_exstop || decoder->set_fup_bep ||
			  decoder->set_fup_cfe_ip || decoder->set_fup_cfe ||
			  decoder->set_fup_mode_exec || decoder->evd_cnt || decoder->overflow;

	/* While tracing is off, the address is an old one that a new decoder cannot know. */
	return decoder->pkt_state == INTEL_PT_STATE_IN_SYNC && !awaits_fup &&
	       (decoder->pge || !decoder->branch_enable) && !decoder->no_progress &&
	       !decoder->emulated_ptwrite && !decoder->blocks_before_psb &&
	       decoder->pkt_ctx == INTEL_PT_NO_CTX && !decoder->next_buf;
}

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static u64 hash_stack(const struct intel_pt_stack *stack)
{
	int nr = stack->pos;
	u64 hash = 0;

	for (const struct intel_pt_blk *blk = stack->blk; blk; blk = blk->prev) {
		while (nr)
			hash = mix(hash, blk->ip[--nr]);
		nr = INTEL_PT_BLK_SIZE;
	}
	return hash;
}

static u64 hash_last_insn(const struct intel_pt_state *state)
{
	u64 hash = mix(state->insn_len, state->insn_op);

	for (int i = 0; i < state->insn_len; i++)
		hash = mix(hash, state->insn[i]);
	return hash;
}

static u64 bits_of(double value)
{
	u64 bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

void pt_handover__seam_state(const struct intel_pt_decoder *decoder, struct pt_seam_state *state)
{
	const struct intel_pt_state *last = &decoder->state;
	bool has_time = decoder->timestamp, has_tma = decoder->have_tma;
	bool has_cyc = decoder->have_cyc;
	bool has_ticks = decoder->period_type == INTEL_PT_PERIOD_TICKS;

	*state = (struct pt_seam_state){ {
		decoder->ip, decoder->last_ip, decoder->have_last_ip, decoder->pge,
		hash_stack(&decoder->stack), hash_last_insn(last), last->trace_nr,
		pt_handover__totals(decoder).bytes - last->psb_offset,
		decoder->nr, decoder->next_nr, decoder->pip_payload & 1, last->to_nr,
		decoder->iflag, decoder->next_iflag, last->from_iflag, last->to_iflag,
		decoder->tx_flags, decoder->cbr, decoder->cbr_seen, last->cbr,

		decoder->timestamp, decoder->tsc_timestamp, decoder->sample_timestamp,
		has_time ? decoder->ref_timestamp : 0,
		has_time ? decoder->timestamp_insn_cnt : 0,
		has_time ? decoder->sample_insn_cnt : 0,

		has_tma,
		has_tma ? decoder->ctc_timestamp : 0,
		has_tma ? decoder->ctc_delta : 0,
		has_tma ? decoder->last_mtc : 0,
		has_tma && decoder->mtc_shift > 8 && decoder->fixup_last_mtc,

		has_cyc,
		has_cyc && decoder->packet.type == INTEL_PT_CYC,
		decoder->sample_cyc,
		has_cyc ? decoder->cyc_ref_timestamp : 0,
		has_cyc && has_time ? decoder->cycle_cnt : 0,
		decoder->have_calc_cyc_to_tsc,
		decoder->have_calc_cyc_to_tsc ? bits_of(decoder->calc_cyc_to_tsc) : 0,
		decoder->tot_cyc_cnt - decoder->sample_tot_cyc_cnt,
		decoder->tot_cyc_cnt - last->cycles,
		has_cyc ? 0 : decoder->tot_cyc_cnt - decoder->base_cyc_cnt +
			      decoder->cyc_cnt_timestamp,

		decoder->period_type == INTEL_PT_PERIOD_INSTRUCTIONS ? decoder->period_insn_cnt : 0,
		has_ticks ? decoder->last_masked_timestamp : 0,
		has_ticks && decoder->continuous_period,
	} };
}
