/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moves the state of a trace between the ordinary decoder and the walker, and
 * compares two decoders at a seam. Only this file and records.c look inside a
 * struct intel_pt_decoder.
 */
#ifndef __PERF_INTEL_PT_FAST_HANDOVER_H
#define __PERF_INTEL_PT_FAST_HANDOVER_H

#include "cycles.h"
#include "walk.h"

/* Fills in @flow, or returns false if the decoder must take a step before the walker goes on. */
bool pt_handover__to_walker(struct intel_pt_decoder *decoder, struct pt_flow *flow);

/* Leaves the decoder as if it had come to @flow by itself. */
void pt_handover__to_decoder(struct intel_pt_decoder *decoder, const struct pt_flow *flow);

/* Returns the result of the decoder's last step. */
const struct intel_pt_state *pt_handover__last_step(const struct intel_pt_decoder *decoder);

/* Returns the address at which the next step will read code if it does, or else 0. */
u64 pt_handover__next_ip(const struct intel_pt_decoder *decoder);

/* Returns how many bytes of its buffer the decoder has yet to read. */
size_t pt_handover__bytes_left(const struct intel_pt_decoder *decoder);

/* Describes a change for the decoder's cycles_change callback. */
struct pt_cycles_change pt_handover__cycles(const struct intel_pt_decoder *decoder,
					    enum intel_pt_cycles_change kind);

/* What a decoder has counted since it started, which need not be at the start of the trace. */
struct pt_totals {
	u64	insns, cycles, bytes;
};

struct pt_totals pt_handover__totals(const struct intel_pt_decoder *decoder);

#define PT_SEAM_VALUES	48

/* All that the rest of a trace's steps depend on, but for the totals. Compare it with memcmp(). */
struct pt_seam_state {
	u64	values[PT_SEAM_VALUES];
};

/* Returns true if the decoder is between two packets, and in the middle of nothing. */
bool pt_handover__is_settled(const struct intel_pt_decoder *decoder);

/* The decoder must be settled. */
void pt_handover__seam_state(const struct intel_pt_decoder *decoder, struct pt_seam_state *state);

#endif /* __PERF_INTEL_PT_FAST_HANDOVER_H */
