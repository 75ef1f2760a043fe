/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the Intel PT packets that make up nearly all of a trace. Callers stay
 * INTEL_PT_PKT_MAX_SZ bytes away from the end of the buffer, so these never meet
 * a packet that is cut off.
 */
#ifndef __PERF_INTEL_PT_FAST_PACKETS_H
#define __PERF_INTEL_PT_FAST_PACKETS_H

#include <stdbool.h>
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include <linux/unaligned.h>

/* The first bytes of packets */
#define PT_PAD		0x00
#define PT_EXTENDED	0x02
#define PT_MTC		0x59
#define PT_LONG_TNT	0xa3	/* after PT_EXTENDED */

#define PT_MTC_LENGTH		2
#define PT_LONG_TNT_LENGTH	8

/*
 * In the first byte of an IP packet, the low five bits give its kind, and the
 * high three bits say how the address is compressed.
 */
#define PT_IP_KIND		0x1f
#define PT_TIP			0x0d
#define PT_FUP			0x1d
#define PT_SIGN_EXTENDED	3

/* Above bit 0, such a packet has its bits and one more set bit, as a run takes them. */
static inline bool pt_packet__is_short_tnt(u8 header)
{
	return !(header & 1) && header > PT_EXTENDED;
}

static inline bool pt_packet__is_cyc(u8 header)
{
	return (header & 3) == 3;
}

/* Returns the number of address bytes after @header, which is 0 if it is not of this @kind. */
static inline unsigned int pt_packet__ip_bytes(u8 header, u8 kind)
{
	static const u8 ip_bytes[8] = { 0, 2, 4, 6, 6, 0, 8, 0 };

	return (header & PT_IP_KIND) == kind ? ip_bytes[header >> 5] : 0;
}

/*
 * Decompresses the address of the packet at @at into @ip, and returns the
 * packet's length. Returns 0 if the packet is not of this @kind, or has no
 * address.
 */
static __always_inline int pt_packet__read_ip(const u8 *at, u8 kind, u64 last_ip, u64 *ip)
{
	unsigned int nr = pt_packet__ip_bytes(*at, kind);
	u64 mask;

	if (!nr)
		return 0;

	mask = ~0ULL >> (64 - 8 * nr);
	*ip = (last_ip & ~mask) | (get_unaligned_le64(at + 1) & mask);
	if (*at >> 5 == PT_SIGN_EXTENDED)
		*ip = sign_extend64(*ip, 47);
	return nr + 1;
}

/* Reads a CYC packet, and returns its length, or 0 if that is more than three bytes. */
static __always_inline int pt_packet__read_cyc(const u8 *at, u32 *cycles)
{
	/* The first byte has five bits of the count and the others seven, above a bit for more. */
	u32 has_second = at[0] >> 2 & 1, has_third = has_second & at[1];

	*cycles = at[0] >> 3 | ((at[1] >> 1) << 5 & -has_second) |
		  ((at[2] >> 1) << 12 & -has_third);
	return unlikely(has_third & at[2]) ? 0 : 1 + has_second + has_third;
}

#endif /* __PERF_INTEL_PT_FAST_PACKETS_H */
