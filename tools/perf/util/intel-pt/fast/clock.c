// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "clock.h"

/* The ordinary decoder does not believe that the CPU ran this much slower than its CBR says. */
#define MAX_SLOWDOWN	1.25

static void count_mtc(const struct pt_clock *clock, u32 mtc, u32 *last_mtc, u64 *ctc_delta)
{
	*ctc_delta += (mtc - *last_mtc + (mtc > *last_mtc ? 0 : 256)) << clock->mtc_shift;
	*last_mtc = mtc;
}

static u64 ctc_to_tsc(const struct pt_clock *clock, u64 delta)
{
	u32 n = clock->tsc_ctc_ratio_n, d = clock->tsc_ctc_ratio_d;

	if (clock->tsc_ctc_mult)
		return clock->ctc_timestamp + delta * clock->tsc_ctc_mult;
	return clock->ctc_timestamp + delta / d * n + delta % d * n / d;
}

/* Returns the length of a TNT or TIP packet at @at, or 0 for any other. */
static __always_inline int flow_packet_length(const u8 *at)
{
	unsigned int nr = pt_packet__ip_bytes(*at, PT_TIP);

	if (pt_packet__is_short_tnt(*at))
		return 1;
	if (nr)
		return 1 + nr;
	return at[0] == PT_EXTENDED && at[1] == PT_LONG_TNT ? PT_LONG_TNT_LENGTH : 0;
}

static void set_ratio(struct pt_clock *clock, u64 ticks, u64 cycles)
{
	double ratio = (double)ticks / cycles;

	if (clock->cbr_cyc_to_tsc && ratio > clock->cbr_cyc_to_tsc &&
	    ratio / clock->cbr_cyc_to_tsc > MAX_SLOWDOWN)
		return;

	clock->calc_cyc_to_tsc = ratio;
	clock->have_calc_cyc_to_tsc = true;
}

/*
 * Measures the length of a cycle between two MTC packets that each follow a CYC.
 * The first has just been taken. Returns false if it meets a rare packet.
 */
static bool measure_cycles(struct pt_clock *clock, const u8 *at, const u8 *end)
{
	u64 ctc_delta = clock->ctc_delta, latest = clock->timestamp, cycles = 0;
	u32 last_mtc = clock->last_mtc;
	bool after_cyc = true;

	while (at < end) {
		int length;

		if (pt_packet__is_cyc(*at)) {
			u32 more;

			length = pt_packet__read_cyc(at, &more);
			cycles += more;
			after_cyc = true;
		} else if (*at == PT_MTC) {
			u64 timestamp;

			count_mtc(clock, at[1], &last_mtc, &ctc_delta);
			timestamp = ctc_to_tsc(clock, ctc_delta);
			if (timestamp >= latest && after_cyc && cycles)
				set_ratio(clock, timestamp - clock->timestamp, cycles);
			if (timestamp < latest || after_cyc)
				return true;

			latest = timestamp;
			length = PT_MTC_LENGTH;
		} else if (*at == PT_PAD) {
			length = 1;
		} else {
			length = flow_packet_length(at);
			after_cyc = false;
		}
		if (!length)
			return false;
		at += length;
	}
	return false;
}

static void count_ticks(struct pt_clock *clock)
{
	u64 ticks;

	clock->sample_cyc = true;
	if (clock->timestamp <= clock->cyc_cnt_timestamp)
		return;

	ticks = clock->timestamp - clock->cyc_cnt_timestamp + clock->base_cyc_cnt;
	clock->tot_cyc_cnt = max(clock->tot_cyc_cnt, ticks);
}

static const u8 *take_mtc_after_cyc(struct pt_clock *clock, const u8 *at, const u8 *end)
{
	struct pt_clock next = *clock;

	count_mtc(clock, at[1], &next.last_mtc, &next.ctc_delta);
	next.timestamp = max(next.timestamp, ctc_to_tsc(clock, next.ctc_delta));
	next.cyc_ref_timestamp = next.timestamp;
	next.cycle_cnt = 0;
	next.have_calc_cyc_to_tsc = false;
	if (!measure_cycles(&next, at + PT_MTC_LENGTH, end))
		return NULL;

	*clock = next;
	return at + PT_MTC_LENGTH;
}

const u8 *pt_clock__take_mtc(struct pt_clock *clock, const u8 *at, const u8 *limit, const u8 *end,
			     bool *has_time)
{
	pt_clock__see_packet(clock, at);
	*has_time = clock->have_tma;
	if (!clock->have_tma)
		return at + PT_MTC_LENGTH;
	if (at == clock->after_cyc)
		return take_mtc_after_cyc(clock, at, end);

	/* A stall gives a long series of them, and only the last one needs a timestamp. */
	do {
		count_mtc(clock, at[1], &clock->last_mtc, &clock->ctc_delta);
		at += PT_MTC_LENGTH;
	} while (*at == PT_MTC && at < limit);

	clock->timestamp = max(clock->timestamp, ctc_to_tsc(clock, clock->ctc_delta));
	if (!clock->have_cyc)
		count_ticks(clock);
	return at;
}
