/* SPDX-License-Identifier: GPL-2.0 */
/* From the command line of perf ibs record to one for perf record. */
#ifndef __PERF_AMD_IBS_EVENT_RECORD_ARGS_H
#define __PERF_AMD_IBS_EVENT_RECORD_ARGS_H

#include "util/text/arguments.h"

/* Fills in @args. @options are those of perf record. An error is printed and returned. */
int ibs_record_args__make(struct arguments *args, int argc, const char **argv,
			  const struct option *options);

#endif /* __PERF_AMD_IBS_EVENT_RECORD_ARGS_H */
