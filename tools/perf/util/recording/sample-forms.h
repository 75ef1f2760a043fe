/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Converts two kinds of samples of a newer kernel or perf to their form in Linux 6.12:
 *
 * - Vector registers may follow the ordinary ones. They are left out.
 * - "perf record --off-cpu" stores a sample's task, period and call chain in its raw data.
 */
#ifndef __PERF_RECORDING_SAMPLE_FORMS_H
#define __PERF_RECORDING_SAMPLE_FORMS_H

struct perf_session;
union perf_event;

/* Once the events have their names, give the off-CPU event the fields that it will have. */
void sample_forms__init(struct perf_session *session);

/*
 * If the sample *@event needs it, replace it with a converted copy, which is valid until the
 * session reads or converts the next record. Returns 0, or -EFAULT for a damaged sample.
 */
int sample_forms__convert(struct perf_session *session, union perf_event **event);

#endif /* __PERF_RECORDING_SAMPLE_FORMS_H */
