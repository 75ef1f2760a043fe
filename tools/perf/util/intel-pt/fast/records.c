// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/intel-pt-decoder/intel-pt-decoder.h"
#include "packets.h"
#include "records.h"

#define BBP		0x63	/* after PT_EXTENDED */
#define BBP_LENGTH	3
#define BBP_TYPE	0x1f
#define BBP_SHORT_ITEMS	0x80

#define BIP		0x04	/* in the bits below the item's ID */
#define BIP_ID_SHIFT	3

#define BEP_WITH_IP	0xb3	/* after PT_EXTENDED */
#define BEP_LENGTH	2

/* Returns the position from which a packet may be cut off by the end of the buffer. */
static const u8 *find_limit(const struct intel_pt_decoder *decoder)
{
	return decoder->buf + decoder->len - INTEL_PT_PKT_MAX_SZ;
}

/* Makes the packet at @at the next one that the decoder reads. */
static void seek(struct intel_pt_decoder *decoder, const u8 *at)
{
	size_t nr_bytes = at - decoder->buf;

	decoder->buf = at;
	decoder->pos += nr_bytes;
	decoder->len -= nr_bytes;
	decoder->pkt_step = 0;
}

/* With a CYC threshold, only the packet right after a CYC has an exact cycle count. */
static void set_type(struct intel_pt_decoder *decoder, enum intel_pt_pkt_type type)
{
	if (decoder->cyc_threshold && decoder->packet.type != INTEL_PT_CYC)
		decoder->sample_cyc = false;
	decoder->last_packet_type = decoder->packet.type;
	decoder->packet.type = type;
}

/*
 * A stall gives a long run of MTC packets, and only the last one needs a
 * timestamp. Adds up the time of the others, and returns the last.
 */
static const u8 *skip_mtcs(struct intel_pt_decoder *decoder, const u8 *at)
{
	const u8 *limit = find_limit(decoder);

	if (!decoder->have_tma || decoder->packet.type == INTEL_PT_CYC ||
	    (decoder->mtc_shift > 8 && decoder->fixup_last_mtc))
		return at;

	for (; at[PT_MTC_LENGTH] == PT_MTC && at + PT_MTC_LENGTH < limit; at += PT_MTC_LENGTH) {
		u32 delta = at[1] - decoder->last_mtc + (at[1] > decoder->last_mtc ? 0 : 256);

		decoder->ctc_delta += delta << decoder->mtc_shift;
		decoder->last_mtc = at[1];
	}
	return at;
}

static const u8 *take_mtcs(struct intel_pt_decoder *decoder, const u8 *at)
{
	at = skip_mtcs(decoder, at);
	set_type(decoder, INTEL_PT_MTC);
	decoder->packet.payload = at[1];
	seek(decoder, at + PT_MTC_LENGTH);
	intel_pt_calc_mtc_timestamp(decoder);
	return at + PT_MTC_LENGTH;
}

static const u8 *take_bbp(struct intel_pt_decoder *decoder, const u8 *at)
{
	set_type(decoder, INTEL_PT_BBP);
	decoder->packet.count = !!(at[2] & BBP_SHORT_ITEMS);
	decoder->packet.payload = at[2] & BBP_TYPE;
	decoder->prev_pkt_ctx = decoder->pkt_ctx;
	decoder->pkt_ctx = decoder->packet.count ? INTEL_PT_BLK_4_CTX : INTEL_PT_BLK_8_CTX;
	seek(decoder, at);
	intel_pt_bbp(decoder);
	return at + BBP_LENGTH;
}

static bool is_bip(const u8 *at)
{
	return *at % (1 << BIP_ID_SHIFT) == BIP;
}

/* Consumes the BIP packet at @at and those that directly follow it. */
static const u8 *take_bips(struct intel_pt_decoder *decoder, const u8 *at, const u8 *limit)
{
	struct intel_pt_blk_items *items = &decoder->state.items;
	size_t size = decoder->pkt_ctx == INTEL_PT_BLK_4_CTX ? sizeof(u32) : sizeof(u64);
	u64 value_mask = ~0ULL >> (64 - 8 * size);
	int block = decoder->blk_type_pos;
	const u8 *first = at;
	u32 ids = 0;

	do {
		unsigned int id = *at >> BIP_ID_SHIFT;

		ids |= 1U << id;
		if (block >= 0)
			items->val[block][id] = get_unaligned_le64(at + 1) & value_mask;
		at += 1 + size;
	} while (at < limit && is_bip(at));

	if (block >= 0)
		items->mask[block] |= ids;
	/* The decoder remembers the types of the last two packets, so two calls are enough. */
	set_type(decoder, INTEL_PT_BIP);
	if (at > first + 1 + size)
		set_type(decoder, INTEL_PT_BIP);
	return at;
}

static bool is_between_steps(const struct intel_pt_decoder *decoder)
{
	return decoder->pkt_state == INTEL_PT_STATE_IN_SYNC && !decoder->next_buf &&
	       decoder->len > (size_t)decoder->pkt_step + INTEL_PT_PKT_MAX_SZ;
}

/* Takes any MTC and PAD packets, and those of a PEBS record up to its BEP. */
static void read_ahead(struct intel_pt_decoder *decoder)
{
	const u8 *at, *limit;

	if (!is_between_steps(decoder))
		return;

	at = decoder->buf + decoder->pkt_step;
	limit = find_limit(decoder);
	while (at < limit) {
		if (decoder->pkt_ctx != INTEL_PT_NO_CTX && is_bip(at))
			at = take_bips(decoder, at, limit);
		else if (*at == PT_EXTENDED && at[1] == BBP)
			at = take_bbp(decoder, at);
		else if (*at == PT_MTC)
			at = take_mtcs(decoder, at);
		else if (*at == PT_PAD)
			at++;
		else
			break;
	}
	seek(decoder, at);
}

/*
 * Takes the step for a BEP packet and the FUP after it. Returns NULL if other
 * packets come next, or if the decoder must walk the code to the FUP's address.
 */
static const struct intel_pt_state *take_bep(struct intel_pt_decoder *decoder)
{
	const u8 *at, *fup;
	int length;
	u64 ip;

	if ((decoder->branch_enable && decoder->pge) || !is_between_steps(decoder))
		return NULL;

	at = decoder->buf + decoder->pkt_step;
	fup = at + BEP_LENGTH;
	if (at[0] != PT_EXTENDED || at[1] != BEP_WITH_IP)
		return NULL;
	length = pt_packet__read_ip(fup, PT_FUP, decoder->last_ip, &ip);
	if (!length)
		return NULL;

	set_type(decoder, INTEL_PT_BEP_IP);
	set_type(decoder, INTEL_PT_FUP);
	decoder->last_ip = ip;
	decoder->have_last_ip = true;
	seek(decoder, fup + length);
	decoder->pkt_ctx = INTEL_PT_NO_CTX;
	decoder->ip = ip;
	decoder->set_fup_bep = true;
	decoder->state.type = INTEL_PT_BRANCH;
	decoder->state.flags = 0;
	intel_pt_fup_event(decoder, /*no_tip=*/true);
	return intel_pt_end_step(decoder, 0);
}

const struct intel_pt_state *pt_records__step(struct intel_pt_decoder *decoder)
{
	read_ahead(decoder);
	return take_bep(decoder) ?: intel_pt_decode(decoder);
}
