/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Speeds up the ordinary decoder's steps for PEBS records, which need no code.
 * It works on that decoder's state, and leaves it as if that had read the packets.
 */
#ifndef __PERF_INTEL_PT_FAST_RECORDS_H
#define __PERF_INTEL_PT_FAST_RECORDS_H

struct intel_pt_decoder;
struct intel_pt_state;

/* Has the effect of intel_pt_decode(). */
const struct intel_pt_state *pt_records__step(struct intel_pt_decoder *decoder);

#endif /* __PERF_INTEL_PT_FAST_RECORDS_H */
