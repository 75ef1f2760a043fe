// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "util/alloc/ptr-hashmap.h"
#include "pokes.h"

#define LINE_SIZE	64

/* All that has been poked into one line so far. */
struct poked_line {
	u64	mask;
	u8	bytes[LINE_SIZE];
};

int itrace_pokes__init(struct itrace_pokes *pokes)
{
	*pokes = (struct itrace_pokes){ .lines = ptr_hashmap__new() };
	return pokes->lines ? 0 : -ENOMEM;
}

void itrace_pokes__exit(struct itrace_pokes *pokes)
{
	free(pokes->times.changes);
	itrace_histories__delete(pokes->lines);
	arena__clear(&pokes->arena);
}

static const struct itrace_change *find_line(const struct itrace_pokes *pokes, u32 version,
					     u64 addr)
{
	u64 until = ITRACE_END_OF_TIME;

	return itrace_history__at(itrace_histories__find(pokes->lines, addr / LINE_SIZE), version,
				  &until);
}

/* Returns how many of the @size bytes at @addr are in the first of their lines. */
static size_t size_in_line(u64 addr, size_t size)
{
	return min_t(size_t, size, LINE_SIZE - addr % LINE_SIZE);
}

int itrace_pokes__add(struct itrace_pokes *pokes, u64 time, u64 addr, const u8 *bytes, size_t size)
{
	const struct itrace_history *times = &pokes->times;
	struct itrace_change version = {};

	/* Each poke is a version of its own, also if it has the time of the last. */
	if (times->nr)
		time = max(time, times->changes[times->nr - 1].time + 1);
	version.time = time;
	if (itrace_history__add(&pokes->times, version))
		return -ENOMEM;

	for (size_t nr; size; size -= nr, addr += nr, bytes += nr) {
		const struct itrace_change *old = find_line(pokes, times->nr, addr);
		struct poked_line *line = arena__alloc(&pokes->arena, sizeof(*line));
		struct itrace_change change = { .time = times->nr, .value = line };

		if (!line)
			return -ENOMEM;

		nr = size_in_line(addr, size);
		*line = old ? *(const struct poked_line *)old->value : (struct poked_line){};
		for (size_t i = 0; i < nr; i++) {
			line->mask |= BIT_ULL(addr % LINE_SIZE + i);
			line->bytes[addr % LINE_SIZE + i] = bytes[i];
		}
		if (itrace_histories__add(pokes->lines, addr / LINE_SIZE, change))
			return -ENOMEM;
	}
	return 0;
}

u32 itrace_pokes__version(const struct itrace_pokes *pokes, u64 time, u64 *until)
{
	const struct itrace_change *last = itrace_history__at(&pokes->times, time, until);

	return last ? last - pokes->times.changes + 1 : 0;
}

u32 itrace_pokes__last_change(const struct itrace_pokes *pokes, u32 version, u64 addr, size_t size)
{
	u32 last = 0;

	for (size_t nr; version && size; size -= nr, addr += nr) {
		const struct itrace_change *change = find_line(pokes, version, addr);

		nr = size_in_line(addr, size);
		if (change)
			last = max_t(u32, last, change->time);
	}
	return last;
}

void itrace_pokes__apply(const struct itrace_pokes *pokes, u32 version, u64 addr, u8 *bytes,
			 size_t size)
{
	for (size_t nr; version && size; size -= nr, addr += nr, bytes += nr) {
		const struct itrace_change *change = find_line(pokes, version, addr);
		const struct poked_line *line = change ? change->value : NULL;

		nr = size_in_line(addr, size);
		for (size_t i = 0; line && i < nr; i++) {
			if (line->mask & BIT_ULL(addr % LINE_SIZE + i))
				bytes[i] = line->bytes[addr % LINE_SIZE + i];
		}
	}
}
