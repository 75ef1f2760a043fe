/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records that stand for the lines of perf script in the queue of standard
 * output. A record points to the cached text of its task and of its address, and
 * holds the sample's numbers. The threads of the queue put those together.
 */
#ifndef __PERF_SAMPLE_CACHE_LINES_H
#define __PERF_SAMPLE_CACHE_LINES_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/output/stdout-queue.h"
#include "util/sample.h"

/* The longest line whose text can be cached or queued. The rest is room for its numbers. */
#define LINE_TEXT_MAX	(STDOUT_QUEUE_LINE_MAX / 2)
#define LINE_HEAD_MAX	64

/* Which numbers a line has. */
struct line_numbers {
	bool	time, period, ipc;
	/* These stand together, between the label and the IP. */
	bool	addr, data_src, weight, ins_lat, retire_lat;
	bool	memory;		/* any of those five */
};

/* What precedes the time, for one task, event and CPU. */
struct line_head {
	struct line_numbers	has;
	u8			length;
	char			chars[LINE_HEAD_MAX];
};

/* What follows the period, for one address, and the places of the numbers in it. */
struct line_text {
	u16	length, memory_at, ipc_at;
	char	chars[];
};

/*
 * A record is a .line, which is followed by a .memory and an .ipc if its head
 * has those numbers. Or it is a .whole, which is followed by its characters.
 */
union line_cell {
	struct {
		const struct line_head	*head;
		const struct line_text	*text;
		u64			time, period;
	} line;
	struct {
		const struct line_text	*data_src;
		u64			addr, weight;
		u16			ins_lat, retire_lat;
	} memory;
	struct {
		u64			insn_cnt, cyc_cnt;
	} ipc;
	struct {
		const struct line_head	*no_head;
		size_t			length;
	} whole;
};

/* A stdout_queue_print_t. */
char *lines__print(const void **records, const void *end, char *to, const char *limit);

/* Queues a line that has been printed already. */
void lines__add_whole(struct stdout_queue *queue, const char *chars, size_t length);

/* Queues the line of @sample, with @time in place of its own. */
static __always_inline void lines__add(struct stdout_queue *queue, const struct line_head *head,
				       const struct line_text *text,
				       const struct line_text *data_src,
				       const struct perf_sample *sample, u64 time)
{
	bool has_memory = head->has.memory, has_ipc = head->has.ipc;
	size_t nr_cells = 1 + has_memory + has_ipc;
	union line_cell *cell = stdout_queue__add(queue, nr_cells * sizeof(*cell));

	cell->line.head = head;
	cell->line.text = text;
	cell->line.time = time;
	cell->line.period = sample->period;
	if (has_memory) {
		cell++;
		cell->memory.data_src = data_src;
		cell->memory.addr = sample->addr;
		cell->memory.weight = sample->weight;
		cell->memory.ins_lat = sample->ins_lat;
		cell->memory.retire_lat = sample->retire_lat;
	}
	if (has_ipc) {
		cell++;
		cell->ipc.insn_cnt = sample->insn_cnt;
		cell->ipc.cyc_cnt = sample->cyc_cnt;
	}
}

#endif /* __PERF_SAMPLE_CACHE_LINES_H */
