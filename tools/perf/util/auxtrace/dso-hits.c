// SPDX-License-Identifier: GPL-2.0
#include "util/addr_location.h"
#include "util/debug.h"
#include "util/dso.h"
#include "dso-hits.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/thread.h"

/*
 * Whether the map of @dso may be cached. Loading a kernel's symbols rearranges its maps,
 * and no record announces that.
 */
static bool is_settled(const struct dso *dso)
{
	return dso__kernel(dso) == DSO_SPACE__USER || dso__loaded(dso);
}

void __dso_hits__mark(struct dso_hit *slot, const struct perf_sample *sample,
		      struct machine *machine)
{
	struct thread *thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	struct addr_location al;
	struct map *map;

	if (!thread) {
		pr_err("No memory for thread %d, whose build IDs may be left out.\n", sample->tid);
		return;
	}

	addr_location__init(&al);
	map = thread__find_map(thread, sample->cpumode, sample->ip, &al);
	if (map)
		dso__set_hit(map__dso(map));
	if (map && is_settled(map__dso(map))) {
		*slot = (struct dso_hit) {
			.generation	= sideband_gen.tasks,
			.machine	= machine,
			.start		= map__start(map),
			.end		= map__end(map),
			.pid		= sample->pid,
			.tid		= sample->tid,
			.cpumode	= sample->cpumode,
		};
	}
	addr_location__exit(&al);
	thread__put(thread);
}
