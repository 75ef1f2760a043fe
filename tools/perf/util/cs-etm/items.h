/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ITRACE_ITEM_RECORDs of a CoreSight stream, which only a stream for samples has.
 *
 * Such a stream has the elements of the trace in their order, as the times and the
 * order of the samples depend on that. So an ITRACE_ITEM_PART is always followed by
 * an exception, and a run has the target 0 if that was not known in time.
 */
#ifndef __PERF_CS_ETM_ITEMS_H
#define __PERF_CS_ETM_ITEMS_H

#include "memory.h"

/* A record's value is its type, a byte @a and a number @b. Some are followed by a payload. */
enum cs_etm_record {
	CS_ETM_RECORD_FRAGMENT,		/* one starts, raw if @a; the payload is its bounds */
	CS_ETM_RECORD_FRAGMENT_END,
	CS_ETM_RECORD_PROGRESS,		/* @b more bytes have been read */
	CS_ETM_RECORD_UNIT,		/* what follows is of trace ID @a, and of CPU @b */
	CS_ETM_RECORD_LEVEL,		/* and it runs at exception level @a */
	CS_ETM_RECORD_CHANGES,		/* @b changes have been made by now */
	CS_ETM_RECORD_DISCONTINUITY,	/* with @a, trace has been lost */
	CS_ETM_RECORD_CONTEXT,		/* a new level @a, and thread @b unless that is -1 */
	CS_ETM_RECORD_EXCEPTION,	/* of the kind @a; the payload is the return address */
	CS_ETM_RECORD_EXCEPTION_RETURN,
	CS_ETM_RECORD_RANGE,		/* the payload is a range that is no block */
	CS_ETM_RECORD_NO_CODE,		/* and here it is the mapping and the start of one */
};

/* Instructions that ran one after the other. */
struct cs_etm_range {
	u64			start, end;
	const u8		*bytes;		/* NULL if they have to be read from @code */
	struct cs_etm_code	code;
	u32			nr_insns;
	int			cpu;
	/* These are of the last instruction. */
	u16			flags;
	u8			last_size;
	bool			has_atom, taken;
	u8			isa;		/* an enum cs_etm_isa */
	s8			el;
};

static inline u64 cs_etm_record__value(enum cs_etm_record type, u8 a, u32 b)
{
	return (u64)b << 32 | a << 8 | type;
}

static inline enum cs_etm_record cs_etm_record__type(const struct itrace_item *item)
{
	return item->value & 0xff;
}

static inline u8 cs_etm_record__a(const struct itrace_item *item)
{
	return item->value >> 8;
}

static inline u32 cs_etm_record__b(const struct itrace_item *item)
{
	return item->value >> 32;
}

#endif /* __PERF_CS_ETM_ITEMS_H */
