/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a fragment a window at a time, and gives out the bytes of its trace units
 * in segments. A copy of a reader can read ahead, if it has a window of its own.
 */
#ifndef __PERF_CS_ETM_READER_H
#define __PERF_CS_ETM_READER_H

#include "frames.h"
#include "stream.h"

/* This many bytes can be read beyond the end of a segment. */
#define CS_ETM_READER_PADDING	16

#define CS_ETM_WINDOW_SIZE	(16 << 10)

struct cs_etm_window {
	u8			bytes[CS_ETM_WINDOW_SIZE + CS_ETM_READER_PADDING];
	struct cs_etm_segment	segments[CS_ETM_MAX_SEGMENTS(CS_ETM_WINDOW_SIZE)];
};

struct cs_etm_reader {
	/* The rest of the current segment, and its trace ID. */
	const u8			*at, *end;
	u8				id;

	const struct cs_etm_fragment	*fragment;
	int				fd;
	u64				offset;		/* of the next window */
	u8				last_id;	/* at the end of this one */
	const u8			*bytes;
	const struct cs_etm_segment	*next_segment, *end_segment;
};

void cs_etm_reader__init(struct cs_etm_reader *reader, const struct cs_etm_fragment *fragment,
			 int fd, u64 offset);

/* Looks back for the trace ID, if the reader starts within a fragment. Returns 0 or -EIO. */
int cs_etm_reader__find_id(struct cs_etm_reader *reader);

/* Moves to the next segment of the window, which may be empty. Returns false at its end. */
bool cs_etm_reader__next(struct cs_etm_reader *reader);

/* The results of loading a window, besides a negative error. */
enum { CS_ETM_READER_LOADED, CS_ETM_READER_BARRIER, CS_ETM_READER_END };

/* Fills @window with the next bytes, but with no frame that starts @limit or more bytes on. */
int cs_etm_reader__load(struct cs_etm_reader *reader, struct cs_etm_window *window, u64 limit);

#endif /* __PERF_CS_ETM_READER_H */
