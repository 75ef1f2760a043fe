// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "origins.h"
#include "reader.h"

void cs_etm_reader__init(struct cs_etm_reader *reader, const struct cs_etm_fragment *fragment,
			 int fd, u64 offset)
{
	*reader = (struct cs_etm_reader){ .fragment = fragment, .fd = fd, .offset = offset };
}

bool cs_etm_reader__next(struct cs_etm_reader *reader)
{
	if (reader->next_segment == reader->end_segment)
		return false;

	reader->at = reader->end;
	reader->end = reader->bytes + reader->next_segment->end;
	reader->id = reader->next_segment++->id;
	return true;
}

int __cs_etm_reader__load(struct cs_etm_reader *reader, u8 *bytes, struct cs_etm_segment *segments,
			  size_t size)
{
	const struct cs_etm_fragment *fragment = reader->fragment;
	unsigned int nr_segments = 1;
	int err;

	size = min_t(u64, round_up(size, CS_ETM_FRAME_SIZE), fragment->size - reader->offset);
	if (!size)
		return CS_ETM_READER_END;

	err = cs_etm_fragment__read(fragment, reader->fd, reader->offset, bytes, size);
	if (err)
		return err;

	if (fragment->origin->raw) {
		*segments = (struct cs_etm_segment){ .end = size, .id = fragment->origin->raw_id };
	} else if (cs_etm_frame__is_barrier(bytes)) {
		cs_etm_reader__init(reader, fragment, reader->fd, reader->offset + CS_ETM_FRAME_SIZE);
		return CS_ETM_READER_BARRIER;
	} else {
		nr_segments = cs_etm_frames__unpack(bytes, &size, &reader->last_id, segments);
	}

	reader->offset += size;
	reader->bytes = bytes;
	reader->at = bytes;
	reader->end = bytes;
	reader->next_segment = segments;
	reader->end_segment = segments + nr_segments;
	return CS_ETM_READER_LOADED;
}
