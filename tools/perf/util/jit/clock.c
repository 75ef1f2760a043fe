// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "util/alloc/array.h"
#include "util/alloc/ptr-hashmap.h"
#include "util/session.h"
#include "clock.h"

#define STEP_SHIFT	5
/* Only a damaged record has more. */
#define MAX_CODE_SIZE	SZ_64M

bool jit_clock__is_needed(const struct perf_session *session)
{
	return perf_header__has_feat(&session->header, HEADER_AUXTRACE) || session->auxtrace;
}

u64 jit_clock__date(struct jit_clock *clock, u64 timestamp, u64 addr, u64 size)
{
	u64 first = addr >> STEP_SHIFT, nr_steps;
	bool replaces = false;

	if (!clock->nr_records++) {
		clock->used = must_alloc(ptr_hashmap__new());
		/* Both clocks start at boot, and that is all there is to go by otherwise. */
		clock->offset = clock->opened ? clock->opened - timestamp : 0;
	}

	nr_steps = DIV_ROUND_UP(addr % (1 << STEP_SHIFT) + min_t(u64, size, MAX_CODE_SIZE),
				1 << STEP_SHIFT);
	for (u64 i = 0; i < nr_steps; i++)
		replaces |= hashmap__add(clock->used, (long)(first + i), 0L) != 0;
	return replaces ? timestamp + clock->offset : clock->opened;
}

void jit_clock__exit(struct jit_clock *clock)
{
	hashmap__free(clock->used);
}
