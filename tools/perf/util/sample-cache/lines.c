// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>

#include "lines.h"
#include "numbers.h"

/* The text of a line is prefetched so many cells ahead, and in so many bytes. */
#define PREFETCH_CELLS	8
#define PREFETCH_BYTES	192

/* A time and a period together are shorter than this. */
#define CLOCK_MAX	48

/* The text of the last time and period, which the next lines mostly share. */
struct clock_text {
	bool	has_time, has_period;
	u64	time_units, period;
	size_t	length;
	char	chars[2 * SCRIPT_NUMBER_MAX];
};

static size_t whole_cells(size_t length)
{
	return 1 + DIV_ROUND_UP(length, sizeof(union line_cell));
}

void lines__add_whole(struct stdout_queue *queue, const char *chars, size_t length)
{
	union line_cell *cell = stdout_queue__add(queue, whole_cells(length) * sizeof(*cell));

	cell->whole.no_head = NULL;
	cell->whole.length = length;
	memcpy(cell + 1, chars, length);
}

static __always_inline char *put_clock(char *to, struct clock_text *last,
				       const struct line_numbers *has, u64 time, u64 period)
{
	u64 time_units = script_time_units(time);

	if (time_units != last->time_units || period != last->period ||
	    has->time != last->has_time || has->period != last->has_period) {
		char *end = last->chars;

		if (has->time)
			end = script_put_time(end, time);
		if (has->period)
			end = script_put_period(end, period);
		last->length = end - last->chars;
		last->has_time = has->time;
		last->has_period = has->period;
		last->time_units = time_units;
		last->period = period;
	}
	memcpy(to, last->chars, CLOCK_MAX);
	return to + last->length;
}

static char *put_memory(char *to, const struct line_numbers *has, const union line_cell *cell)
{
	if (has->addr)
		to = script_put_addr(to, cell->memory.addr);
	if (has->data_src)
		to = mempcpy(to, cell->memory.data_src->chars, cell->memory.data_src->length);
	if (has->weight)
		to = script_put_weight(to, cell->memory.weight);
	if (has->ins_lat)
		to = script_put_weight(to, cell->memory.ins_lat);
	if (has->retire_lat)
		to = script_put_weight(to, cell->memory.retire_lat);
	return to;
}

/* Not every cell is a line, but a prefetch of any other number does no harm. */
static __always_inline void prefetch_text(const union line_cell *cell)
{
	for (int offset = 0; offset < PREFETCH_BYTES; offset += 64)
		__builtin_prefetch((const void *)((uintptr_t)cell->line.text + offset));
}

char *lines__print(const void **records, const void *end, char *to, const char *limit)
{
	const union line_cell *cell = *records, *last_cell = end;
	struct clock_text clock;

	memset(&clock, 0, offsetof(struct clock_text, chars) + CLOCK_MAX);
	while (cell < last_cell && to < limit) {
		const struct line_head *head = cell->line.head;
		const struct line_text *text = cell->line.text;
		size_t done = 0;

		if (last_cell - cell > PREFETCH_CELLS)
			prefetch_text(cell + PREFETCH_CELLS);
		if (unlikely(!head)) {
			to = mempcpy(to, cell + 1, cell->whole.length);
			cell += whole_cells(cell->whole.length);
			continue;
		}

		/* A copy of a constant size is faster than one of just the right size. */
		memcpy(to, head->chars, LINE_HEAD_MAX);
		to = put_clock(to + head->length, &clock, &head->has, cell->line.time,
			       cell->line.period);
		cell++;
		if (head->has.memory) {
			done = text->memory_at;
			to = put_memory(mempcpy(to, text->chars, done), &head->has, cell++);
		}
		if (head->has.ipc) {
			to = mempcpy(to, text->chars + done, text->ipc_at - done);
			to = script_put_ipc(to, cell->ipc.insn_cnt, cell->ipc.cyc_cnt);
			done = text->ipc_at;
			cell++;
		}
		to = mempcpy(to, text->chars + done, text->length - done);
	}
	*records = cell;
	return to;
}
