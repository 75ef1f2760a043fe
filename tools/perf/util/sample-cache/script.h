/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Caches the text of the lines that perf script prints for the samples of a
 * trace.
 *
 * Offer each sample to script_cache__print(). The first one at an address
 * misses: the caller prints it with the usual code, and the cache keeps the
 * parts of that line. The lines of later samples are put together from those
 * parts and from the fields of numbers.h, which the caller uses too. So each
 * format exists only once.
 *
 * Lines are queued. Call script_cache__sync() before printing anything else.
 */
#ifndef __PERF_SAMPLE_CACHE_SCRIPT_H
#define __PERF_SAMPLE_CACHE_SCRIPT_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

#include "cache.h"
#include "lines.h"

struct script_cache;

/*
 * The parts of a line, in the order in which they are printed. A branch sample
 * has none of those from SCRIPT_LINE_ADDR to SCRIPT_LINE_IP.
 */
enum script_line_part {
	SCRIPT_LINE_TASK,	/* comm, pid, tid and CPU */
	SCRIPT_LINE_TIME,	/* time and period */
	SCRIPT_LINE_LABEL,	/* event and flags */
	SCRIPT_LINE_ADDR,
	SCRIPT_LINE_DATA_SRC,
	SCRIPT_LINE_WEIGHTS,
	SCRIPT_LINE_IP,		/* symbol, dso and all else that depends on the IP */
	SCRIPT_LINE_IPC,
	SCRIPT_LINE_AFTER_IPC,
	SCRIPT_LINE_END
};

/* Which of the fields that depend on more than the task and the address are printed. */
struct script_line_layout {
	const char		*obstacle;	/* a field that cannot be cached, or NULL */
	struct line_numbers	has;		/* all but .memory */
	bool			callindent, insn;
};

struct script_cache_params {
	/* The option that rules the cache out for the whole run, or NULL. */
	const char		*obstacle;
	/* Code that does not call script_cache__sync() may print between any two lines. */
	bool			shares_stdout;
	void			(*describe)(struct evsel *evsel, struct script_line_layout *layout);
	/* With --reltime or --deltatime, converts the time. It is called once for each line. */
	u64			(*shown_time)(u64 time);
	sample_counter_t	counter;
	/* The caller's column widths, which depend on the lines printed so far. */
	int			*callindent_width, *data_src_width;
};

/* The other functions accept a NULL cache, and do nothing. */
struct script_cache *script_cache__new(const struct script_cache_params *params);

/* Flushes the output. If it could not be written, prints why and returns an error. */
int script_cache__delete(struct script_cache *cache);

/* Drops all cached text. Call this when the fields to print have changed. */
void script_cache__clear(struct script_cache *cache);

/* Hands the queued lines to stdio, so that what is printed next follows them. */
void script_cache__sync(struct script_cache *cache);

/* Prints @sample's line and returns true, or returns false if the caller has to. */
bool script_cache__print(struct script_cache *cache, struct perf_sample *sample,
			 struct evsel *evsel, struct machine *machine);

/*
 * After a miss, print the line to the stream that script_cache__begin_line()
 * returns, and call script_cache__mark() at the start of each part. Then
 * script_cache__end_line() queues the line and stores its parts. If the line
 * cannot be cached, the stream is @usual and the other two do nothing.
 */
FILE *script_cache__begin_line(struct script_cache *cache, FILE *usual);
void script_cache__mark(struct script_cache *cache, enum script_line_part part);
void script_cache__end_line(struct script_cache *cache, const struct perf_sample *sample,
			    const struct addr_location *al);

#endif /* __PERF_SAMPLE_CACHE_SCRIPT_H */
