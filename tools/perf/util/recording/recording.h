/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a session's input: what is missing from it, what was skipped, and how far a
 * pipe has been read. The functions here tell the user about it.
 */
#ifndef __PERF_RECORDING_H
#define __PERF_RECORDING_H

#include <inttypes.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/types.h>

#include "util/event.h"
#include "util/hashmap.h"
#include "util/header.h"
#include "util/session.h"

/*
 * A size can lead past the end of the input because the input was cut, or because the size
 * is damaged. From this value on, it is taken to be damaged.
 */
#define RECORDING_MAX_MISSING		BIT_ULL(28)
/* The same limit for the trace of an AUXTRACE record, which can fill a whole AUX area. */
#define RECORDING_MAX_MISSING_TRACE	BIT_ULL(30)

/* Trace that was cut is rounded down to a multiple of this, the size of a CoreSight frame. */
#define RECORDING_TRACE_UNIT	16

/* The features of Android's simpleperf that this perf uses. */
enum {
	SIMPLEPERF_FEAT_FILE		= 128,
	SIMPLEPERF_FEAT_META_INFO	= 129,
	SIMPLEPERF_FEAT_FILE2		= 132,
	SIMPLEPERF_FEAT_INIT_MAP	= 134,
};

/* The features of a newer perf. This one does not show them, and misses nothing by that. */
enum {
	HEADER_CPU_DOMAIN_INFO	= 32,
	HEADER_E_MACHINE	= 33,
	HEADER_CLN_SIZE		= 34,
};

static inline bool feature__is_optional(u64 feat)
{
	return feat >= HEADER_CPU_DOMAIN_INFO && feat <= HEADER_CLN_SIZE;
}

/* The kinds of things that a newer perf may have written, and that this one skips. */
enum recording_unknown {
	UNKNOWN_RECORD,
	UNKNOWN_FEATURE,
	UNKNOWN_ATTRIBUTE,
	NR_UNKNOWN_KINDS
};

enum recording_state {
	RECORDING_WHOLE,
	RECORDING_UNFINISHED,	/* the writer never stored the data size in the header */
	RECORDING_CUT,
};

struct recording {
	/* This must come first, because the session is freed by its own address. */
	struct perf_session	session;

	enum recording_state	state;
	/* Where the file stores each feature. The offset is 0 for one that it lacks. */
	struct perf_file_section sections[HEADER_FEAT_BITS];
	/* Copies of the features that came in records, and so have no section in a file. */
	struct feature_copy {
		char	*data;
		size_t	size;
	} copies[HEADER_FEAT_BITS];

	/* If this is set, records of unknown types are passed to it in order, and not skipped. */
	int			(*process_unknown)(struct perf_session *session,
						   union perf_event *event);

	struct skipped {
		u64	count;
		u64	first_offset;
		u64	ids[8];
		int	nr_ids;
	} skipped[NR_UNKNOWN_KINDS];

	/* What the attributes from a newer kernel or perf say that the records may have. */
	struct {
		bool	deferred_chains;	/* see deferred-chains.h */
		bool	vector_regs;		/* this and the next: see sample-forms.h */
		bool	bpf_output;
		bool	thread_counts;		/* see thread-counts.h */
		bool	counters_without_ids;
	} has;
	struct deferred_chains	*deferred_chains;
	struct hashmap		thread_counts;
	struct evsel		*off_cpu;	/* the event whose raw data holds its samples */

	/* If the file ends inside trace: the offset of its AUXTRACE record, and the size to use. */
	struct perf_file_section cut_trace;

	/* An error has been reported, so that later ones are not. */
	bool			refused;

	/* The state of release.c. */
	struct {
		bool		enabled;
		const void	*done_until, *traces_until;
	} release;

	struct {
		u64	offset;		/* of the next record */
		u64	nr_records;
		u64	nr_text, text_offset;
		u64	preamble_size;	/* the session's own offsets leave this out */
		u32	last_type;
		bool	has_ended;

		/*
		 * If has_next is set, next_size bytes of the next header have been read
		 * into next.
		 */
		bool				has_next;
		ssize_t				next_size;
		struct perf_event_header	next;

		/* The trace or tracing data that follows the current record. */
		struct pipe_payload {
			char	*bytes;
			size_t	capacity, size, consumed;
		} payload;
	} pipe;

	/* What a command can tell the decoding engine, before it processes the events. */
	struct {
		/* If this is set, it gets the whole trace, and no samples are made. */
		struct itrace_consumer	*consumer;
		/* The samples of different CPUs may come out of order between two records. */
		bool			ignores_order;
	} itrace;

	/* Each of these is NULL or a single allocation, which is freed with the session. */
	struct auxtrace_progress	*auxtrace_progress;
	struct ibs_derive		*ibs_derive;

	struct simpleperf	*simpleperf;	/* NULL unless simpleperf wrote the recording */

	/* Room to convert a record of a newer perf into the form that this one knows. */
	union {
		union perf_event	event;
		char			bytes[PERF_SAMPLE_MAX_SIZE];
	} rewritten;
};

static inline struct recording *recording__of(struct perf_session *session)
{
	return container_of(session, struct recording, session);
}

/* Allocate a zeroed session inside a struct recording. Every session must come from here. */
struct perf_session *recording__alloc_session(void);

const char *recording__name(struct perf_session *session);

/*
 * Report what is wrong at @offset of @path, which is NULL for the main file. Only the
 * first call prints, because several passes can meet the same damage. Returns -EINVAL.
 */
int recording__refuse(struct perf_session *session, const char *path, u64 offset,
		      const char *format, ...) __printf(4, 5);

/* Whether what has been decompressed so far ends inside a record. */
bool recording__has_partial_record(struct perf_session *session);

/*
 * Count something of a newer perf that was skipped. @id is its type, number or size.
 * recording__exit() prints one notice for all of them, if the result may lack something.
 */
void recording__skip(struct perf_session *session, enum recording_unknown kind, u64 id,
		     u64 offset);

/*
 * If the file ends inside the trace of @event, which is at @offset, change the size of the
 * trace in @event to that of the part which is used.
 */
void recording__fit_cut_trace(struct perf_session *session, union perf_event *event, u64 offset);

/*
 * Read from the trace that follows the current AUXTRACE record. This takes the place of
 * perf_data__read(), as the trace of a pipe has already been read together with its record.
 */
ssize_t recording__read_trace(struct perf_session *session, void *buf, size_t size);

void recording__exit(struct perf_session *session);

#endif /* __PERF_RECORDING_H */
