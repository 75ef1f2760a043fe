// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "perf.h"
#include "util/intlist.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "filter.h"

bool flow_filter__is_set(const struct flow_filter *filter)
{
	return filter->cpus || filter->nr_times || filter->tid || symbol_conf.pid_list ||
	       symbol_conf.tid_list || symbol_conf.comm_list;
}

bool flow_filter__has_thread(const struct flow_filter *filter, pid_t pid, pid_t tid,
			     const char *comm, int cpu)
{
	if (filter->cpus && ((unsigned int)cpu >= MAX_NR_CPUS || !test_bit(cpu, filter->cpus)))
		return false;
	return (!filter->tid || filter->tid == tid) &&
	       (!symbol_conf.pid_list || intlist__has_entry(symbol_conf.pid_list, pid)) &&
	       (!symbol_conf.tid_list || intlist__has_entry(symbol_conf.tid_list, tid)) &&
	       (!symbol_conf.comm_list || strlist__has_entry(symbol_conf.comm_list, comm));
}

bool flow_filter__has_time(const struct flow_filter *filter, u64 time, u64 *until)
{
	*until = ~0ULL;
	for (int i = 0; i < filter->nr_times; i++) {
		const struct perf_time_interval *range = &filter->times[i];

		if (time < range->start) {
			*until = range->start;
			return false;
		}
		/* The end belongs to the range, and 0 stands for none. */
		if (!range->end || time <= range->end) {
			*until = range->end ? range->end + 1 : ~0ULL;
			return true;
		}
	}
	return !filter->nr_times;
}
