/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matches the buffers of one AUX area with the records that describe them.
 *
 * PERF_RECORD_AUXTRACE has the bytes of the trace. PERF_RECORD_AUX says where
 * the hardware stopped, and so where the decoder must be reset. The two come in
 * any order, and either can be missing. A stream keeps the offsets of both, and
 * merges them into pieces, each of which can be decoded by itself.
 */
#ifndef __PERF_CS_ETM_STREAM_H
#define __PERF_CS_ETM_STREAM_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/list.h>
#include <linux/types.h>

struct cs_etm_origin;

/* A thread was scheduled in when that many changes had been made. See changes.h. */
struct cs_etm_turn {
	int	cpu;		/* -1 for any */
	pid_t	tid;
	u32	changes;
};

/* When the trace of an AUX record was made, in terms of the other records. */
struct cs_etm_bounds {
	u64			since, until;	/* the numbers of its first and last record */
	u64			time;		/* of the last */
	/* How many changes had been made for certain at its start, and at most at its end. */
	u32			first, last;
	u32			reach;		/* like @last, for those of other threads */
	u32			nr_turns;
	const struct cs_etm_turn *turns;
};

/* A range of AUX offsets. */
struct cs_etm_span {
	u64	start, end;
	union {
		struct {			/* of a PERF_RECORD_AUX */
			int	cpu;
			pid_t	tid;
			bool	raw, is_truncated;
			struct cs_etm_bounds bounds;
		};
		struct {			/* of a PERF_RECORD_AUXTRACE */
			off_t	file_offset;
			u8	*copy;		/* if read from a pipe */
		};
	};
};

struct cs_etm_spans {
	struct cs_etm_span	*items;
	size_t			nr, allocated;
	size_t			next;		/* the spans before this one are used up */
	bool			unsorted;
	u64			end;		/* the highest end of any span */
};

/* Contiguous trace, at whose start the decoder is reset. */
struct cs_etm_fragment {
	struct cs_etm_origin	*origin;
	u64			start, size;	/* in all fragments of its stream together */
	u64			aux_offset;
	off_t			file_offset;
	u8			*copy;		/* if read from a pipe */
	struct cs_etm_bounds	bounds;
	unsigned int		nr_ids;
	bool			follows_loss;
};

struct cs_etm_stream {
	struct cs_etm_spans	records, buffers;
	u64			position;
	u64			missing;	/* the bytes before it that only a record has */
	bool			has_lost;	/* trace, since the last fragment */
	u32			last_changes;	/* at the last AUX record, and its number */
	u64			last_until;

	/* Fragment N is at index N - nr_dropped. Only those before nr_ready may be decoded. */
	struct cs_etm_fragment	*fragments;
	size_t			nr_fragments, nr_ready, nr_dropped, allocated;
	u64			size;

	struct list_head	node;
	void			*priv;
	unsigned int		queue_nr;
	int			cpu;		/* -1 for a per-thread AUX area */
	pid_t			tid;
};

/* A range within one buffer and one AUX record. @record is NULL if none describes it. */
struct cs_etm_piece {
	u64				start, end;
	const struct cs_etm_span	*buffer, *record;
};

int cs_etm_spans__add(struct cs_etm_spans *spans, const struct cs_etm_span *span);
void cs_etm_stream__exit(struct cs_etm_stream *stream);

/* Gets the next piece of the buffers so far, if any. No offset is returned twice. */
bool cs_etm_stream__next(struct cs_etm_stream *stream, struct cs_etm_piece *piece);

/* Returns the first AUX record that has trace after the last piece, or NULL. */
const struct cs_etm_span *cs_etm_stream__next_record(struct cs_etm_stream *stream);

/* Counts the rest of the AUX records as missing. The stream gives no more pieces afterwards. */
void cs_etm_stream__finish(struct cs_etm_stream *stream);

/* The stream takes over the fragment's copy, unless it returns -ENOMEM. */
int cs_etm_stream__add_fragment(struct cs_etm_stream *stream,
				const struct cs_etm_fragment *fragment);

static inline const struct cs_etm_fragment *
cs_etm_stream__fragment(const struct cs_etm_stream *stream, size_t nr)
{
	return &stream->fragments[nr - stream->nr_dropped];
}

/* Frees the fragments before number @nr, and the spans that are used up. */
void cs_etm_stream__drop(struct cs_etm_stream *stream, size_t nr);

/* Reads from the copy, or else from the file @fd. Any thread may call this. */
int cs_etm_fragment__read(const struct cs_etm_fragment *fragment, int fd, u64 offset, void *buf,
			  size_t size);

#endif /* __PERF_CS_ETM_STREAM_H */
