/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the time of an Intel PT trace through its MTC and CYC packets, while
 * tracing is on. The results must be those of the ordinary decoder to the last
 * tick, so the fields have its names and the arithmetic has its rounding.
 */
#ifndef __PERF_INTEL_PT_FAST_CLOCK_H
#define __PERF_INTEL_PT_FAST_CLOCK_H

#include "packets.h"

struct pt_clock {
	u64		timestamp;

	/* From MTC packets to the TSC */
	bool		have_tma;
	int		mtc_shift;
	u32		tsc_ctc_mult, tsc_ctc_ratio_n, tsc_ctc_ratio_d;
	u32		last_mtc;
	u64		ctc_timestamp, ctc_delta;

	/* From CYC packets to the TSC. A ratio is 0 if it is not known. */
	bool		have_cyc, has_threshold, have_calc_cyc_to_tsc;
	double		cbr_cyc_to_tsc, calc_cyc_to_tsc;
	u64		cyc_ref_timestamp, cycle_cnt;

	/* The cycles so far. Without CYC packets, ticks stand in for them; see cycles.h. */
	u64		tot_cyc_cnt;
	u64		cyc_cnt_timestamp, base_cyc_cnt;
	bool		sample_cyc;	/* the count is exact for the next branch */

	const u8	*after_cyc;	/* the packet that follows the last CYC */
};

/* Call this for every packet but PAD. With a CYC threshold, not all of them get a CYC. */
static inline void pt_clock__see_packet(struct pt_clock *clock, const u8 *at)
{
	if (clock->has_threshold && at != clock->after_cyc)
		clock->sample_cyc = false;
}

/*
 * These two take the packet at @at. They return the packet after it, or NULL if
 * it has to be left to the ordinary decoder. They set *@has_time if the packet
 * gave a time, even if that was not a later one.
 */

/* This also takes any MTC packets that follow directly, up to @limit. It looks as far as @end. */
const u8 *pt_clock__take_mtc(struct pt_clock *clock, const u8 *at, const u8 *limit, const u8 *end,
			     bool *has_time);

static __always_inline const u8 *pt_clock__take_cyc(struct pt_clock *clock, const u8 *at,
						    bool *has_time)
{
	u32 cycles;
	int length = pt_packet__read_cyc(at, &cycles);
	double ratio = clock->have_calc_cyc_to_tsc ? clock->calc_cyc_to_tsc : clock->cbr_cyc_to_tsc;
	double time = clock->cyc_ref_timestamp + (clock->cycle_cnt + cycles) * ratio;

	/* Only a damaged trace has a time that does not fit. */
	if (unlikely(!length || !clock->have_cyc || !(time < 0x1p63)))
		return NULL;

	clock->cycle_cnt += cycles;
	clock->tot_cyc_cnt += cycles;
	clock->sample_cyc = true;
	clock->after_cyc = at + length;

	*has_time = clock->cyc_ref_timestamp &&
		    (clock->have_calc_cyc_to_tsc || clock->cbr_cyc_to_tsc);
	if (likely(*has_time)) {
		u64 timestamp = (s64)time;

		clock->timestamp = timestamp > clock->timestamp ? timestamp : clock->timestamp;
	}
	return at + length;
}

#endif /* __PERF_INTEL_PT_FAST_CLOCK_H */
