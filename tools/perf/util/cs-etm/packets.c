// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "packets.h"

#define SYNC_ZEROES		11
#define SYNC_END		0x80
#define GARBAGE_PER_PACKET	8

#define INFO_SPECULATION	BIT(2)
#define INFO_KNOWN_SECTIONS	4

#define CONTEXT_EL		0x03
#define CONTEXT_64_BIT		BIT(4)
#define CONTEXT_HAS_VMID	BIT(6)
#define CONTEXT_HAS_ID		BIT(7)

#define ETE_PE_RESET		0x00
#define ETE_TRANSACTION_FAILURE	0x18

/*
 * Reads the bytes of the current packet. Beyond those that have arrived it
 * reads zeroes, so after parsing, @at is a lower bound on the packet's size.
 */
struct cursor {
	const struct etm_parser	*parser;
	unsigned int		at;
};

static u8 take(struct cursor *cursor)
{
	unsigned int at = cursor->at++;

	return at < cursor->parser->size ? cursor->parser->bytes[at] : 0;
}

static u64 take_fixed(struct cursor *cursor, unsigned int size)
{
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (u64)take(cursor) << 8 * i;
	return value;
}

/*
 * Skips a number in which bit 7 of each byte says that another follows. Returns
 * false if it is longer than @size bytes.
 */
static bool skip_number(struct cursor *cursor, unsigned int size)
{
	while (size--) {
		if (!(take(cursor) & 0x80))
			return true;
	}
	return false;
}

const struct etm_atoms etm_atoms[0x100 - ETM_FIRST_ATOM_HEADER] = {
	/* 0xc0: format 6, with only E atoms */
	{ 0xf000000000000000, 4 }, { 0xf800000000000000, 5 }, { 0xfc00000000000000, 6 },
	{ 0xfe00000000000000, 7 }, { 0xff00000000000000, 8 }, { 0xff80000000000000, 9 },
	{ 0xffc0000000000000, 10 }, { 0xffe0000000000000, 11 }, { 0xfff0000000000000, 12 },
	{ 0xfff8000000000000, 13 }, { 0xfffc000000000000, 14 }, { 0xfffe000000000000, 15 },
	{ 0xffff000000000000, 16 }, { 0xffff800000000000, 17 }, { 0xffffc00000000000, 18 },
	{ 0xffffe00000000000, 19 }, { 0xfffff00000000000, 20 }, { 0xfffff80000000000, 21 },
	{ 0xfffffc0000000000, 22 }, { 0xfffffe0000000000, 23 }, { 0xffffff0000000000, 24 },
	/* 0xd5: format 5; 0xd8: format 2; 0xdc: format 4 */
	{ 0x0000000000000000, 5 }, { 0x5000000000000000, 5 }, { 0xa800000000000000, 5 },
	{ 0x0000000000000000, 2 }, { 0x8000000000000000, 2 },
	{ 0x4000000000000000, 2 }, { 0xc000000000000000, 2 },
	{ 0x7000000000000000, 4 }, { 0x0000000000000000, 4 },
	{ 0x5000000000000000, 4 }, { 0xa000000000000000, 4 },
	/* 0xe0: format 6, whose last atom is N */
	{ 0xe000000000000000, 4 }, { 0xf000000000000000, 5 }, { 0xf800000000000000, 6 },
	{ 0xfc00000000000000, 7 }, { 0xfe00000000000000, 8 }, { 0xff00000000000000, 9 },
	{ 0xff80000000000000, 10 }, { 0xffc0000000000000, 11 }, { 0xffe0000000000000, 12 },
	{ 0xfff0000000000000, 13 }, { 0xfff8000000000000, 14 }, { 0xfffc000000000000, 15 },
	{ 0xfffe000000000000, 16 }, { 0xffff000000000000, 17 }, { 0xffff800000000000, 18 },
	{ 0xffffc00000000000, 19 }, { 0xffffe00000000000, 20 }, { 0xfffff00000000000, 21 },
	{ 0xfffff80000000000, 22 }, { 0xfffffc0000000000, 23 }, { 0xfffffe0000000000, 24 },
	/* 0xf5: format 5; 0xf6: format 1; 0xf8: format 3 */
	{ 0x7800000000000000, 5 }, { 0x0000000000000000, 1 }, { 0x8000000000000000, 1 },
	{ 0x0000000000000000, 3 }, { 0x8000000000000000, 3 },
	{ 0x4000000000000000, 3 }, { 0xc000000000000000, 3 },
	{ 0x2000000000000000, 3 }, { 0xa000000000000000, 3 },
	{ 0x6000000000000000, 3 }, { 0xe000000000000000, 3 },
};

static u8 parse_extension(struct cursor *cursor)
{
	switch (take(cursor)) {
	case 0x00:
		for (int i = 2; i < SYNC_ZEROES; i++) {
			if (take(cursor))
				return ETM_PACKET_UNSUPPORTED;
		}
		return take(cursor) == SYNC_END ? ETM_PACKET_SYNC : ETM_PACKET_UNSUPPORTED;
	case 0x05:
		return ETM_PACKET_OVERFLOW;
	default:
		return ETM_PACKET_UNSUPPORTED;
	}
}

static u8 parse_info(struct cursor *cursor)
{
	u8 sections = take(cursor);

	if (sections >> INFO_KNOWN_SECTIONS)
		return ETM_PACKET_UNSUPPORTED;

	for (int i = 0; i < INFO_KNOWN_SECTIONS; i++) {
		if (!(sections & BIT(i)))
			continue;
		if (BIT(i) == INFO_SPECULATION ? take(cursor) : !skip_number(cursor, 4))
			return ETM_PACKET_UNSUPPORTED;
	}
	return ETM_PACKET_INFO;
}

/* A timestamp packet has only the low bits. The rest are those of the last timestamp. */
static u8 parse_timestamp(struct cursor *cursor, bool has_cycles, struct etm_packet *packet)
{
	const struct etm_parser *parser = cursor->parser;
	u64 value = parser->timestamp;
	u8 byte = 0x80;

	for (unsigned int shift = 0; shift < 56 && byte & 0x80; shift += 7) {
		byte = take(cursor);
		value = (value & ~(0x7fULL << shift)) | (u64)(byte & 0x7f) << shift;
	}
	if (byte & 0x80)
		value = (value & GENMASK_ULL(55, 0)) | (u64)take(cursor) << 56;
	packet->value = value;

	if ((has_cycles && !skip_number(cursor, 3)) ||
	    (parser->config.timestamp_markers && !parser->has_marker))
		return ETM_PACKET_UNSUPPORTED;
	return ETM_PACKET_TIMESTAMP;
}

static u8 parse_exception(struct cursor *cursor, struct etm_packet *packet)
{
	u8 info = take(cursor);

	packet->exception = info >> 1 & 0x1f;
	packet->at_target = (info & 0x41) == 0x40;

	if (etm_config__is_ete(&cursor->parser->config) &&
	    (packet->exception == ETE_PE_RESET || packet->exception == ETE_TRANSACTION_FAILURE))
		return ETM_PACKET_UNSUPPORTED;
	return info & 0x80 ? ETM_PACKET_UNSUPPORTED : ETM_PACKET_EXCEPTION;
}

static u8 parse_cycle_count(struct cursor *cursor, u8 header)
{
	if (!cursor->parser->config.plain_cycle_counts)
		return ETM_PACKET_UNSUPPORTED;

	if (header == 0x0c || header == 0x0d)
		take(cursor);
	if (header == 0x0e && !skip_number(cursor, 3))
		return ETM_PACKET_UNSUPPORTED;
	return ETM_PACKET_IGNORED;
}

static u8 parse_context(struct cursor *cursor, struct etm_packet *packet)
{
	const struct etm_config *config = &cursor->parser->config;
	u8 info = take(cursor);

	packet->has_context = true;
	packet->el = info & CONTEXT_EL;
	packet->has_vmid = info & CONTEXT_HAS_VMID;
	packet->has_context_id = info & CONTEXT_HAS_ID;
	if (packet->has_vmid)
		packet->vmid = take_fixed(cursor, config->vmid_size);
	if (packet->has_context_id)
		packet->context_id = take_fixed(cursor, config->context_id_size);

	if (!(info & CONTEXT_64_BIT) || (packet->has_vmid && !config->vmid_size) ||
	    (packet->has_context_id && !config->context_id_size))
		return ETM_PACKET_UNSUPPORTED;
	return ETM_PACKET_ADDR_CTXT;
}

/* @value has the low @bits of the address. The rest are those of the last address. */
static u8 complete_address(const struct etm_parser *parser, u64 value, unsigned int bits,
			   struct etm_packet *packet)
{
	u64 rest = bits < 64 ? parser->addresses[0] >> bits << bits : 0;

	packet->has_address = true;
	packet->value = rest | value;

	/* Versions of OpenCSD differ in whether the last address survives a synchronization. */
	if (rest && (!parser->nr_addresses || !parser->has_context))
		return ETM_PACKET_UNSUPPORTED;
	return ETM_PACKET_ADDR_CTXT;
}

static u8 parse_short_address(struct cursor *cursor, struct etm_packet *packet)
{
	u8 first = take(cursor);
	u64 value = (first & 0x7f) << 2;

	if (first & 0x80)
		return complete_address(cursor->parser, value | take(cursor) << 9, 17, packet);
	return complete_address(cursor->parser, value, 9, packet);
}

static u8 parse_long_address(struct cursor *cursor, unsigned int size, struct etm_packet *packet)
{
	u64 value = etm_packet__long_address(take_fixed(cursor, size));

	return complete_address(cursor->parser, value, 8 * size, packet);
}

static u8 parse_address_context(struct cursor *cursor, unsigned int size, struct etm_packet *packet)
{
	u8 address = parse_long_address(cursor, size, packet);
	u8 context = parse_context(cursor, packet);

	return address == ETM_PACKET_UNSUPPORTED ? address : context;
}

static u8 parse(struct cursor *cursor, struct etm_packet *packet)
{
	const struct etm_parser *parser = cursor->parser;
	u8 header = take(cursor), version = parser->config.version;

	switch (header) {
	case 0x00:
		return parse_extension(cursor);
	case 0x01:
		return parse_info(cursor);
	case 0x02 ... 0x03:
		return parse_timestamp(cursor, header & 1, packet);
	case 0x04:
		return ETM_PACKET_TRACE_ON;
	case 0x06:
		return parse_exception(cursor, packet);
	case 0x07:
		return etm_config__is_ete(&parser->config) ? ETM_PACKET_UNSUPPORTED :
							     ETM_PACKET_EXCEPTION_RETURN;
	case 0x0c ... 0x1f:
		return parse_cycle_count(cursor, header);
	case 0x70:	/* padding */
		return version >= 0x43 ? ETM_PACKET_IGNORED : ETM_PACKET_UNSUPPORTED;
	case 0x71 ... 0x7f:	/* an event */
	case 0x80:		/* the same context */
		return ETM_PACKET_IGNORED;
	case 0x81:
		return parse_context(cursor, packet);
	case 0x82:
		return parse_address_context(cursor, 4, packet);
	case 0x85:
		return parse_address_context(cursor, 8, packet);
	case 0x88:
		return parser->config.timestamp_markers ? ETM_PACKET_IGNORED :
							  ETM_PACKET_UNSUPPORTED;
	case 0x90 ... 0x92:
		if (header - 0x90 >= parser->nr_addresses)
			return ETM_PACKET_UNSUPPORTED;
		return complete_address(parser, parser->addresses[header - 0x90], 64, packet);
	case 0x95:
		return parse_short_address(cursor, packet);
	case 0x9a:
		return parse_long_address(cursor, 4, packet);
	case 0x9d:
		return parse_long_address(cursor, 8, packet);
	case ETM_FIRST_ATOM_HEADER ... 0xff:
		packet->value = etm_atoms[header - ETM_FIRST_ATOM_HEADER].bits;
		packet->nr_atoms = etm_atoms[header - ETM_FIRST_ATOM_HEADER].nr;
		return ETM_PACKET_ATOMS;
	default:
		return ETM_PACKET_UNSUPPORTED;
	}
}

/* Saves the addresses and the timestamp against which later packets are compressed. */
static void remember(struct etm_parser *parser, const struct etm_packet *packet)
{
	if (packet->has_address)
		etm_parser__push_address(parser, packet->value);
	parser->has_context |= packet->has_context;
	parser->has_marker |= parser->bytes[0] == 0x88;

	if (packet->type == ETM_PACKET_TIMESTAMP) {
		parser->timestamp = packet->value;
	} else if (packet->type == ETM_PACKET_INFO) {
		parser->timestamp = 0;
		parser->nr_addresses = 0;
	}
}

/*
 * Looks for the A-Sync packet. The bytes before it are reported as ignored
 * packets at the same points as in OpenCSD, because a trace unit's first packet
 * produces a gap element, whose position affects the order of the samples.
 */
static u8 seek_sync(struct etm_parser *parser, u8 byte)
{
	u8 zeroes = parser->zeroes, garbage = parser->garbage;

	if (!byte) {
		parser->zeroes = min(zeroes + 1, SYNC_ZEROES);
		parser->garbage = 0;
		return garbage || zeroes == SYNC_ZEROES ? ETM_PACKET_IGNORED :
							  ETM_PACKET_INCOMPLETE;
	}

	parser->zeroes = 0;
	if (zeroes == SYNC_ZEROES) {
		parser->synced = true;
		return byte == SYNC_END ? ETM_PACKET_SYNC : ETM_PACKET_UNSUPPORTED;
	}
	parser->garbage = min(garbage + zeroes + 1, GARBAGE_PER_PACKET);
	return !zeroes && parser->garbage == GARBAGE_PER_PACKET ? ETM_PACKET_IGNORED :
								  ETM_PACKET_INCOMPLETE;
}

void etm_parser__feed(struct etm_parser *parser, u8 byte, u32 index, struct etm_packet *packet)
{
	struct cursor cursor = { .parser = parser };

	if (!parser->synced) {
		*packet = (struct etm_packet){ .type = seek_sync(parser, byte), .index = index };
		return;
	}

	if (!parser->size)
		parser->index = index;
	parser->bytes[parser->size++] = byte;
	packet->type = ETM_PACKET_INCOMPLETE;
	if (parser->size < parser->wanted)
		return;

	*packet = (struct etm_packet){ .index = parser->index };
	packet->type = parse(&cursor, packet);
	if (cursor.at > parser->size) {
		/* Parse an extension packet at each byte, to notice a bad A-Sync at once. */
		parser->wanted = parser->bytes[0] ? cursor.at : 0;
		packet->type = ETM_PACKET_INCOMPLETE;
		return;
	}
	remember(parser, packet);
	parser->size = 0;
	parser->wanted = 0;
}

bool etm_parser__equal(const struct etm_parser *a, const struct etm_parser *b)
{
	if (a->synced != b->synced)
		return false;
	if (!a->synced)
		return a->zeroes == b->zeroes && a->garbage == b->garbage;

	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size) &&
	       a->has_context == b->has_context && a->has_marker == b->has_marker &&
	       a->timestamp == b->timestamp && a->nr_addresses == b->nr_addresses &&
	       !memcmp(a->addresses, b->addresses, (a->nr_addresses ?: 1) * sizeof(*a->addresses));
}
