/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a protocol buffer to a stream. Messages of one type that follow each other read
 * as one, with their repeated fields joined. So a large one is written in small pieces.
 */
#ifndef __PERF_EXPORT_MESSAGE_H
#define __PERF_EXPORT_MESSAGE_H

#include <stdio.h>
#include <protobuf-c/protobuf-c.h>
#include <linux/kernel.h>

struct message_stream {
	ProtobufCBuffer	buffer;
	FILE		*fp;
};

static inline void message_stream__append(ProtobufCBuffer *buffer, size_t size, const u8 *bytes)
{
	fwrite_unlocked(bytes, 1, size, container_of(buffer, struct message_stream, buffer)->fp);
}

static inline void message__write(FILE *fp, const ProtobufCMessage *message)
{
	struct message_stream stream = { { message_stream__append }, fp };

	protobuf_c_message_pack_to_buffer(message, &stream.buffer);
}

#endif /* __PERF_EXPORT_MESSAGE_H */
