/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects the CoreSight records of a recording as they arrive, and puts its
 * trace into a stream for each AUX area.
 *
 * Pass each kernel record to cs_etm_collector__add_record(), and each
 * PERF_RECORD_AUXTRACE to cs_etm_collector__add_buffer(), in any order. The
 * collector needs no index of the file, so it works on pipes too. It cuts the
 * buffers into fragments at the bounds of the AUX records. The caller chooses
 * when they are queued and decoded.
 */
#ifndef __PERF_CS_ETM_COLLECT_H
#define __PERF_CS_ETM_COLLECT_H

#include "util/auxtrace.h"
#include "ids.h"
#include "origins.h"
#include "stream.h"
#include "summary.h"

struct intlist;

enum cs_etm_layout {
	CS_ETM_LAYOUT_UNKNOWN,			/* until the first buffer */
	CS_ETM_LAYOUT_PER_CPU,
	CS_ETM_LAYOUT_PER_THREAD,
};

struct cs_etm_collector {
	struct perf_session	*session;
	struct cs_etm_ids	ids;
	struct cs_etm_origins	origins;
	struct cs_etm_losses	losses;

	enum cs_etm_layout	layout;
	struct intlist		*streams;	/* by CPU or thread */
	struct list_head	in_order;	/* the same, by their number */
	struct cs_etm_stream	early;		/* the records before the layout is known */
	bool			has_records, last_was_raw;
	bool			lost_records;
	/*
	 * The bounds of trace after the last AUX record, which the caller keeps up to date.
	 * Their @first and @reach are also the least that any fragment gets.
	 */
	struct cs_etm_bounds	latest;
	int			error;		/* set if an ID record's version is unknown */
};

#define cs_etm_collector__for_each_stream(collector, stream) \
	list_for_each_entry(stream, &(collector)->in_order, node)

int cs_etm_collector__init(struct cs_etm_collector *collector, struct perf_session *session,
			   u64 **metadata, int nr_cpus, bool one_sink);
void cs_etm_collector__exit(struct cs_etm_collector *collector);

/* Returns the CPU that a record is from, or -1. */
int cs_etm_collector__cpu_of(const struct cs_etm_collector *collector,
			     const struct perf_sample *sample);

/*
 * Takes any record from the kernel, and ignores those that do not concern the trace.
 * Only an AUX record needs @bounds.
 */
int cs_etm_collector__add_record(struct cs_etm_collector *collector, const union perf_event *event,
				 const struct perf_sample *sample,
				 const struct cs_etm_bounds *bounds);

/*
 * Takes a buffer of trace. The session's file position must be at its first
 * byte. Returns the stream that the buffer belongs to, or an ERR_PTR().
 */
struct cs_etm_stream *cs_etm_collector__add_buffer(struct cs_etm_collector *collector,
						   const struct perf_record_auxtrace *event);

/* Returns the stream of @owner, or NULL. The layout says if that is a CPU or a thread. */
struct cs_etm_stream *cs_etm_collector__stream(struct cs_etm_collector *collector, int owner);

/*
 * Cuts the new trace in @stream into fragments. An AUX record that arrives
 * afterwards can no longer split that trace. So without @is_final, this stops at the
 * end of the last record.
 */
int cs_etm_collector__queue(struct cs_etm_collector *collector, struct cs_etm_stream *stream,
			    bool is_final);

/* Call this at the end of the recording. It queues the rest, and finds the CPUs for it. */
int cs_etm_collector__finish(struct cs_etm_collector *collector);

#endif /* __PERF_CS_ETM_COLLECT_H */
