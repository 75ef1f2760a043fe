/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reduces a side-band record to what it says about the traced code: which task
 * runs, or what is mapped. The result is small, so that those of a whole
 * recording can be sorted by time.
 */
#ifndef __PERF_AUXTRACE_SIDEBAND_H
#define __PERF_AUXTRACE_SIDEBAND_H

#include "files.h"

struct perf_sample;
union perf_event;

enum itrace_sideband_type {
	ITRACE_SIDEBAND_NONE,
	ITRACE_SIDEBAND_TASK,		/* it only tells that @tid belongs to @pid */
	ITRACE_SIDEBAND_FORK,
	ITRACE_SIDEBAND_SWITCH_IN,
	ITRACE_SIDEBAND_SWITCH_OUT,	/* @pid and @tid are those of the next task */
	ITRACE_SIDEBAND_MMAP,
	ITRACE_SIDEBAND_KSYMBOL,	/* @file is NULL if the symbol is removed */
	ITRACE_SIDEBAND_POKE,
};

struct itrace_sideband {
	u64				time;
	enum itrace_sideband_type	type;
	pid_t				pid, tid;
	union {
		int			cpu;		/* of a switch */
		pid_t			parent;		/* whose mappings a fork copies, or -1 */
	};
	u64				addr, size, offset;
	union {
		struct itrace_file	*file;
		const u8		*bytes;		/* of a poke; they are in the record */
	};
};

/* Returns false for the types of record that say nothing, whose samples need no parsing. */
bool itrace_sideband__is_wanted(const union perf_event *event);

/* Fills in @sideband, and adds any file that it names to @files. Returns 0 or -ENOMEM. */
int itrace_sideband__parse(struct itrace_sideband *sideband, const union perf_event *event,
			   const struct perf_sample *sample, u64 time, struct itrace_files *files);

#endif /* __PERF_AUXTRACE_SIDEBAND_H */
