/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses the bytes of one ETMv4 or ETE trace unit into packets.
 *
 * The parser takes one byte at a time, as a formatter interleaves the bytes of
 * several units. It knows only the packets that are common in traces of A64
 * code. It reports any other as ETM_PACKET_UNSUPPORTED, after which the caller
 * must leave that unit to OpenCSD.
 */
#ifndef __PERF_CS_ETM_PACKETS_H
#define __PERF_CS_ETM_PACKETS_H

#include <stdbool.h>
#include <linux/types.h>

#define ETM_PACKET_MAX_SIZE	24
#define ETM_FIRST_ATOM_HEADER	0xc0

enum etm_packet_type {
	ETM_PACKET_INCOMPLETE,
	ETM_PACKET_UNSUPPORTED,	/* damaged, or one that we leave to OpenCSD */
	ETM_PACKET_IGNORED,
	ETM_PACKET_SYNC,
	ETM_PACKET_INFO,
	ETM_PACKET_OVERFLOW,
	ETM_PACKET_TRACE_ON,
	ETM_PACKET_TIMESTAMP,
	ETM_PACKET_ADDR_CTXT,	/* an address, a context, or both */
	ETM_PACKET_ATOMS,
	ETM_PACKET_EXCEPTION,
	ETM_PACKET_EXCEPTION_RETURN,
};

struct etm_packet {
	u64	value;		/* an address, a timestamp, or the bits of struct etm_atoms */
	u32	index;		/* of the first byte, in the unit's trace */
	u32	context_id, vmid;
	u8	type, el, exception, nr_atoms;
	bool	has_address, has_context, has_context_id, has_vmid;
	bool	at_target;	/* the exception came right after a branch to its address */
};

struct etm_config {
	u8	version;	/* 0x43 is ETMv4.3, and 0x50 the first ETE */
	u8	context_id_size, vmid_size;
	bool	plain_cycle_counts, timestamp_markers;
	bool	traces_waits, has_return_stack;
};

/* To reset a parser, zero all but its @config. */
struct etm_parser {
	struct etm_config	config;
	u8			bytes[ETM_PACKET_MAX_SIZE];
	u8			size, wanted;
	u32			index;

	bool			synced, has_context, has_marker;
	u8			zeroes, garbage;
	u8			nr_addresses;
	u64			addresses[3], timestamp;
};

static inline bool etm_config__is_ete(const struct etm_config *config)
{
	return config->version >= 0x50;
}

/*
 * Takes the next byte. Until a packet is complete, its type is
 * ETM_PACKET_INCOMPLETE and its other fields are not valid.
 */
void etm_parser__feed(struct etm_parser *parser, u8 byte, u32 index, struct etm_packet *packet);

/* Returns true if both will make the same packets of the same bytes. */
bool etm_parser__equal(const struct etm_parser *a, const struct etm_parser *b);

static inline void etm_parser__push_address(struct etm_parser *parser, u64 address)
{
	parser->addresses[2] = parser->addresses[1];
	parser->addresses[1] = parser->addresses[0];
	parser->addresses[0] = address;
	parser->nr_addresses += parser->nr_addresses < 3;
}

/* Returns the low bits of the address in a long packet, from the bytes after its header. */
static inline u64 etm_packet__long_address(u64 payload)
{
	return (payload & ~0xffffULL) | (payload & 0x7f00) << 1 | (payload & 0x7f) << 2;
}

/* One bit for each atom, with the oldest as the highest. It is set for an E (taken) atom. */
struct etm_atoms {
	u64		bits;
	unsigned int	nr;
};

/* The index is a packet's header, less ETM_FIRST_ATOM_HEADER. */
extern const struct etm_atoms etm_atoms[];

#endif /* __PERF_CS_ETM_PACKETS_H */
