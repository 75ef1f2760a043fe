// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "frames.h"

#define FLAGS_BYTE	(CS_ETM_FRAME_SIZE - 1)
#define FRAME_SYNC	0x7fffffff
/* Bit 0 of each even byte, in one half of a frame. */
#define ID_BITS		0x0001000100010001ULL

/* A barrier is four synchronization packets. One alone is damage, and loses the trace too. */
bool cs_etm_frame__is_barrier(const u8 *data)
{
	return get_unaligned_le32(data) == FRAME_SYNC;
}

static bool has_id(const u8 *frame)
{
	return (get_unaligned_le64(frame) | get_unaligned_le64(frame + 8)) & ID_BITS;
}

/*
 * Adds the frame's bytes to the count of each trace ID, and returns the ID that
 * is current at its end. An even byte with bit 0 set changes the ID. If its
 * flag in the frame's last byte is set, the next byte still belongs to the old
 * ID.
 */
static u8 count_frame(const u8 *frame, u8 id, u64 bytes[CS_ETM_NR_IDS])
{
	for (int i = 0; i < FLAGS_BYTE; i += 2) {
		unsigned int odd_bytes = i + 1 < FLAGS_BYTE;
		u8 old = id;

		if (frame[i] & 1) {
			id = frame[i] >> 1;
			bytes[(frame[FLAGS_BYTE] >> (i / 2)) & 1 ? old : id] += odd_bytes;
		} else {
			bytes[id] += 1 + odd_bytes;
		}
	}
	return id;
}

u8 cs_etm_frames__count(const u8 *data, size_t size, u8 id, u64 bytes[CS_ETM_NR_IDS])
{
	for (; size >= CS_ETM_FRAME_SIZE; size -= CS_ETM_FRAME_SIZE, data += CS_ETM_FRAME_SIZE) {
		if (!has_id(data))
			bytes[id] += FLAGS_BYTE;
		else
			id = cs_etm_frame__is_barrier(data) ? 0 : count_frame(data, id, bytes);
	}
	return id;
}

/* Moves each of four flags to bit 0 of its even byte. */
static u64 spread_flags(u8 flags)
{
	return (flags & 0xf) * 0x0000200040008001ULL & ID_BITS;
}

struct unpacker {
	u8			*start, *to;
	struct cs_etm_segment	*segment;
};

static void change_id(struct unpacker *unpacker, u8 id)
{
	if (id == unpacker->segment->id)
		return;

	unpacker->segment->end = unpacker->to - unpacker->start;
	(++unpacker->segment)->id = id;
}

static void unpack_with_ids(struct unpacker *unpacker, const u8 *data)
{
	u8 frame[CS_ETM_FRAME_SIZE];

	memcpy(frame, data, sizeof(frame));
	for (int i = 0; i < FLAGS_BYTE; i += 2) {
		u8 flag = frame[FLAGS_BYTE] >> (i / 2) & 1;
		bool is_id = frame[i] & 1;

		if (!is_id)
			*unpacker->to++ = frame[i] | flag;
		else if (!flag)
			change_id(unpacker, frame[i] >> 1);
		if (i + 1 < FLAGS_BYTE)
			*unpacker->to++ = frame[i + 1];
		if (is_id && flag)
			change_id(unpacker, frame[i] >> 1);
	}
}

unsigned int cs_etm_frames__unpack(u8 *data, size_t *size, u8 *id, struct cs_etm_segment *segments)
{
	struct unpacker unpacker = { .start = data, .to = data, .segment = segments };
	const u8 *frame = data, *end = data + *size;

	segments->id = *id;
	for (; frame < end; frame += CS_ETM_FRAME_SIZE) {
		u64 low = get_unaligned_le64(frame), high = get_unaligned_le64(frame + 8);

		if (!has_id(frame)) {
			put_unaligned_le64(low | spread_flags(high >> 56), unpacker.to);
			put_unaligned_le64(high | spread_flags(high >> 60), unpacker.to + 8);
			unpacker.to += FLAGS_BYTE;
		} else if (!cs_etm_frame__is_barrier(frame)) {
			unpack_with_ids(&unpacker, frame);
		} else {
			break;
		}
	}
	*size = frame - data;
	*id = unpacker.segment->id;
	unpacker.segment->end = unpacker.to - data;
	return unpacker.segment - segments + 1;
}
