// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "cycles.h"

uint64_t pt_cycles__convert(const struct pt_cycles *cycles, uint64_t ticks)
{
	uint64_t estimate;

	for (int i = 0; i < PT_CYCLE_COUNTS; i++) {
		if (ticks == cycles->at_change[i].ticks)
			return cycles->at_change[i].cycles;
	}
	if (cycles->are_counted)
		return cycles->start.cycles + (ticks - cycles->start.ticks);

	estimate = (ticks - cycles->start.ticks) * cycles->cycles_per_tick + cycles->start.cycles;
	return max(estimate, cycles->at_change[0].cycles);
}

void pt_cycles__change(struct pt_cycles *cycles, const struct pt_cycles_change *change,
		       uint64_t carry)
{
	struct pt_cycle_count counts[PT_CYCLE_COUNTS];

	for (int i = 0; i < PT_CYCLE_COUNTS; i++) {
		counts[i].ticks = change->ticks[i] + carry;
		counts[i].cycles = pt_cycles__convert(cycles, counts[i].ticks);
	}
	memcpy(cycles->at_change, counts, sizeof(counts));

	cycles->cycles_per_tick = change->cycles_per_tick;
	cycles->are_counted |= change->kind == INTEL_PT_CYCLES_COUNTED;
	if (change->kind != INTEL_PT_CYCLES_RATIO)
		cycles->start = counts[0];
}
