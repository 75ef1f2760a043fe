// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "origins.h"
#include "reader.h"

#define LOOK_BACK_SIZE	4096
/* No source has this reserved ID. */
#define NO_ID		0x7f

void cs_etm_reader__init(struct cs_etm_reader *reader, const struct cs_etm_fragment *fragment,
			 int fd, u64 offset)
{
	*reader = (struct cs_etm_reader){ .fragment = fragment, .fd = fd, .offset = offset };
}

int cs_etm_reader__find_id(struct cs_etm_reader *reader)
{
	u64 counts[CS_ETM_NR_IDS] = {}, offset = reader->fragment->origin->raw ? 0 : reader->offset;
	u8 bytes[LOOK_BACK_SIZE], id = NO_ID;

	while (offset && id == NO_ID) {
		size_t size = min_t(u64, offset, sizeof(bytes));
		int err;

		offset -= size;
		err = cs_etm_fragment__read(reader->fragment, reader->fd, offset, bytes, size);
		if (err)
			return err;
		id = cs_etm_frames__count(bytes, size, NO_ID, counts);
	}
	reader->last_id = id == NO_ID ? 0 : id;
	return 0;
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

int cs_etm_reader__load(struct cs_etm_reader *reader, struct cs_etm_window *window, u64 limit)
{
	const struct cs_etm_fragment *fragment = reader->fragment;
	size_t size = min_t(u64, limit, CS_ETM_WINDOW_SIZE);
	struct cs_etm_segment *segments = window->segments;
	u8 *bytes = window->bytes;
	unsigned int nr_segments = 1;
	int err;

	size = min_t(u64, round_up(size, CS_ETM_FRAME_SIZE), fragment->size - reader->offset);
	if (!size)
		return CS_ETM_READER_END;

	err = cs_etm_fragment__read(fragment, reader->fd, reader->offset, bytes, size);
	if (err)
		return err;

	if (!fragment->origin->raw && cs_etm_frame__is_barrier(bytes)) {
		cs_etm_reader__init(reader, fragment, reader->fd,
				    reader->offset + CS_ETM_FRAME_SIZE);
		return CS_ETM_READER_BARRIER;
	}

	if (fragment->origin->raw)
		*segments = (struct cs_etm_segment){ .end = size, .id = fragment->origin->raw_id };
	else
		nr_segments = cs_etm_frames__unpack(bytes, &size, &reader->last_id, segments);

	reader->offset += size;
	reader->bytes = bytes;
	reader->at = bytes;
	reader->end = bytes;
	reader->next_segment = segments;
	reader->end_segment = segments + nr_segments;
	return CS_ETM_READER_LOADED;
}
