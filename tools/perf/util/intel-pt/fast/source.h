/* SPDX-License-Identifier: GPL-2.0 */
/* What all decoders of a session, and all those of a queue, have in common. */
#ifndef __PERF_INTEL_PT_FAST_SOURCE_H
#define __PERF_INTEL_PT_FAST_SOURCE_H

#include "util/auxtrace/engine.h"
#include "buffers.h"
#include "walk.h"

/* Workers read this, so it does not change once they have started. */
struct pt_shared {
	struct itrace_timeline	timeline;
	struct itrace_engine	*engine;
	/* The stops are the kernel's task switch, and the call that writes its record. */
	struct itrace_run_rules	rules;
	u64			kernel_start;	/* 0 until the session knows */
	u64			chunk_size;

	/*
	 * Without this, each queue has one decoder, which takes its trace and its task
	 * from the session, and does not get ahead of the session's records.
	 */
	bool			has_chunks;
	bool			makes_samples;	/* or else the stream is for a consumer */
	bool			is_ordered;	/* for samples, or for a consumer that reads */
	bool			has_times, has_pebs, has_walker;
	bool			samples_every_insn, approximates_ipc;
	bool			keeps_order;	/* among the output of different queues */
	enum pt_walk_output	output;
};

struct pt_source {
	struct pt_shared	*shared;
	struct intel_pt_params	params;		/* with the callbacks of intel-pt.c */
	struct pt_buffers	buffers;	/* only if there are chunks */
	int			cpu;		/* whose tasks it has, or -1 if only @tid's */
	pid_t			tid;
	unsigned int		queue_nr;
	/* See struct pt_code. This is the latest that is known, for a new one to start with. */
	bool			lost_switches;

	/* This is for the main thread. */
	const struct pt_slice	*slice;		/* NULL while intel-pt.c looks for a first time */
};

#endif /* __PERF_INTEL_PT_FAST_SOURCE_H */
