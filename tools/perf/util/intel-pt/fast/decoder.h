/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The engine's decoder for Intel PT. It lets the walker go as far as it can, has
 * a private ordinary decoder take one slow step, and starts over. So errors,
 * overflows and rare packets have only one implementation.
 *
 * A chunk's sync point is its first PSB packet, at which the CPU empties its
 * return stack and repeats its state.
 */
#ifndef __PERF_INTEL_PT_FAST_DECODER_H
#define __PERF_INTEL_PT_FAST_DECODER_H

#include "handover.h"
#include "source.h"

extern const struct itrace_decoder_ops pt_decoder_ops;

/* Returns the decoder for the start of a queue's trace, or NULL. */
struct itrace_decoder *pt_decoder__new(struct pt_source *source);

struct intel_pt_decoder *pt_decoder__ordinary(struct itrace_decoder *decoder);

/* Returns what has to be added to the counts in its steps, for the trace before its start. */
const struct pt_totals *pt_decoder__carry(const struct itrace_decoder *decoder);

/* If it has stopped for the session, returns the time of the record that it needs. */
u64 pt_decoder__waits_until(const struct itrace_decoder *decoder);

/* Returns the bytes of the trace so far in which the flow was lost. */
u64 pt_decoder__nr_skipped(const struct itrace_decoder *decoder);

/* Gets the instructions of the trace so far: all, and those that the walker took. */
void pt_decoder__count_insns(const struct itrace_decoder *decoder, u64 *all, u64 *fast);

#endif /* __PERF_INTEL_PT_FAST_DECODER_H */
