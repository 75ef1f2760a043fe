/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints the summary at the end of CoreSight decoding: how much of each CPU's
 * trace was decoded, and why the rest was not.
 *
 * The decoder adds what it loses to a struct cs_etm_losses as it goes. The
 * bytes of each trace ID, and which IDs have no CPU, come from the origins.
 */
#ifndef __PERF_CS_ETM_SUMMARY_H
#define __PERF_CS_ETM_SUMMARY_H

#include <stdbool.h>
#include <linux/types.h>

struct cs_etm_origins;
struct strlist;

/* The causes of lost trace, other than unknown trace IDs. Zero it to initialize it. */
struct cs_etm_losses {
	u64		missing_bytes;		/* in an AUX record, but not in the recording */
	u64		damaged_bytes;		/* skipped after an error of the decoder */
	u64		undescribed_bytes;	/* decoded without a PERF_RECORD_AUX */
	u64		unmapped_address;	/* the first at which nothing was mapped */
	bool		has_unmapped;
	struct strlist	*binaries;		/* the names of those that could not be read */
};

void cs_etm_losses__add_binary(struct cs_etm_losses *losses, const char *name);
void cs_etm_losses__add_unmapped(struct cs_etm_losses *losses, u64 address);

/*
 * The summary is a warning if the result is empty or partial. Otherwise only -v shows
 * it. This also sets the bytes of all trace, and of that which was decoded.
 */
int cs_etm_summary__print(const struct cs_etm_origins *origins, const struct cs_etm_losses *losses,
			  u64 *nr_bytes, u64 *nr_decoded);

#endif /* __PERF_CS_ETM_SUMMARY_H */
