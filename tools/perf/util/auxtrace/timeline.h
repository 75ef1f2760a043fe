/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Answers three questions for any time of a recording: which task ran on a CPU,
 * what was mapped at an address, and which version of the code was there. So a
 * trace can be decoded from anywhere, and by any thread; see view.h.
 *
 * A timeline is filled in one of two ways. itrace_timeline__scan() reads all of
 * a file's side-band at once, after which the answers do not change. Otherwise
 * itrace_timeline__follow() adds each record as the session comes to it, and
 * then no other thread may be decoding.
 *
 * Times are in the unit of the trace.
 */
#ifndef __PERF_AUXTRACE_TIMELINE_H
#define __PERF_AUXTRACE_TIMELINE_H

#include "mappings.h"
#include "pokes.h"
#include "sideband.h"

struct perf_session;
struct perf_tsc_conversion;

struct itrace_timeline {
	struct perf_session		*session;
	struct perf_tsc_conversion	*clock;		/* NULL if the trace has perf's times */
	bool				is_scanned;
	u64				nr_records;	/* that have been added */

	/* The histories of each CPU's thread, each thread's process and each process's mappings */
	struct hashmap			*cpus, *threads, *processes;
	struct itrace_history		ksymbols;	/* the mappings of BPF programs and such */
	struct itrace_pokes		pokes;
	/* The kernel's and its modules' mappings, which are added as the trace reaches them */
	const struct itrace_mappings	*kernel;

	struct itrace_files		files;
	struct itrace_sideband		unbound;	/* the record that the session had last */
	struct arena			arena;
};

/* All of these are for the main thread. Those with a result give 0 or a negative error. */
int itrace_timeline__init(struct itrace_timeline *timeline, struct perf_session *session,
			  struct perf_tsc_conversion *clock);
void itrace_timeline__exit(struct itrace_timeline *timeline);

int itrace_timeline__scan(struct itrace_timeline *timeline);

/*
 * Call these two for each record, before the session processes it, and also if
 * the timeline was scanned. Decode the trace up to that record between the two
 * calls. Call itrace_timeline__catch_up() once more at the end of the input.
 */
void itrace_timeline__catch_up(struct itrace_timeline *timeline);
int itrace_timeline__follow(struct itrace_timeline *timeline, const union perf_event *event,
			    const struct perf_sample *sample);

/* Adds what the session has mapped at the kernel address @addr, even if that is nothing. */
int itrace_timeline__add_kernel(struct itrace_timeline *timeline, u64 addr);

#endif /* __PERF_AUXTRACE_TIMELINE_H */
