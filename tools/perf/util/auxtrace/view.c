// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "view.h"

const struct itrace_mapping itrace_unmapped = {};

static void clear_cache(struct itrace_view *view)
{
	for (int i = 0; i < ITRACE_VIEW_CACHE; i++)
		view->cache[i] = &itrace_unmapped;
}

void itrace_view__init(struct itrace_view *view, struct itrace_timeline *timeline,
		       u64 kernel_start)
{
	*view = (struct itrace_view){
		.timeline = timeline, .kernel_start = kernel_start, .pid = -1, .tid = -1,
	};
	clear_cache(view);
}

static const struct itrace_mappings *mappings_at(const struct itrace_history *history, u64 time,
						 u64 *until)
{
	const struct itrace_change *change = itrace_history__at(history, time, until);

	return change ? change->value : NULL;
}

void itrace_view__of_process(struct itrace_view *view, pid_t pid, u64 time)
{
	const struct itrace_timeline *timeline = view->timeline;
	const struct itrace_mappings *user, *ksymbols;

	view->pid = pid;
	view->tid = -1;
	view->until = ITRACE_END_OF_TIME;
	view->kernel_version = itrace_pokes__version(&timeline->pokes, time, &view->until);

	user = mappings_at(itrace_histories__find(timeline->processes, pid), time, &view->until);
	ksymbols = mappings_at(&timeline->ksymbols, time, &view->until);
	if (user != view->user || ksymbols != view->ksymbols)
		clear_cache(view);
	view->user = user;
	view->ksymbols = ksymbols;
}

static pid_t task_at(const struct hashmap *histories, long key, u64 time, u64 *until)
{
	const struct itrace_change *change;

	change = itrace_history__at(itrace_histories__find(histories, key), time, until);
	return change ? change->task : -1;
}

void itrace_view__of_thread(struct itrace_view *view, pid_t tid, u64 time)
{
	u64 until = ITRACE_END_OF_TIME;

	itrace_view__of_process(view, task_at(view->timeline->threads, tid, time, &until), time);
	view->tid = tid;
	view->until = min(view->until, until);
}

void itrace_view__of_cpu(struct itrace_view *view, int cpu, u64 time)
{
	u64 until = ITRACE_END_OF_TIME;

	itrace_view__of_thread(view, task_at(view->timeline->cpus, cpu, time, &until), time);
	view->until = min(view->until, until);
}

void itrace_view__until_switch_in(struct itrace_view *view, int cpu, u64 time)
{
	const struct itrace_history *tasks = itrace_histories__find(view->timeline->cpus, cpu);
	u64 until = ITRACE_END_OF_TIME;
	const struct itrace_change *last = itrace_history__at(tasks, time, &until);

	if (!last || !last->is_switch_out) {
		itrace_view__of_cpu(view, cpu, time);
		return;
	}
	itrace_view__of_thread(view, view->tid, time);
	view->until = min(view->until, until);
}

u64 itrace_view__pending_switch(const struct itrace_view *view, int cpu, u64 time)
{
	const struct itrace_history *tasks = itrace_histories__find(view->timeline->cpus, cpu);
	u64 until = ITRACE_END_OF_TIME;
	const struct itrace_change *last = itrace_history__at(tasks, time, &until);
	const struct itrace_change *next = itrace_history__after(tasks, time);

	return next && next->is_switch_out && !(last && last->is_switch_out) ? next->time : 0;
}

static const struct itrace_mapping *search_kernel(const struct itrace_view *view, u64 addr)
{
	const struct itrace_mapping *mapping = itrace_mappings__find(view->ksymbols, addr);

	if (mapping && mapping->region &&
	    itrace_file__state(mapping->region->file) != ITRACE_FILE_IN_KERNEL)
		return mapping;
	return itrace_mappings__find(__atomic_load_n(&view->timeline->kernel, __ATOMIC_ACQUIRE),
				     addr);
}

const struct itrace_mapping *itrace_view__search(struct itrace_view *view, u64 addr)
{
	const struct itrace_mapping *mapping;

	if (addr < view->kernel_start)
		mapping = itrace_mappings__find(view->user, addr) ?: &itrace_unmapped;
	else
		mapping = search_kernel(view, addr);

	if (!mapping)
		return NULL;
	if (!mapping->region)
		return &itrace_unmapped;

	/* The symbol of a file that is not bound may turn out to be in one of the kernel's maps. */
	if (itrace_file__state(mapping->region->file) != ITRACE_FILE_UNBOUND)
		view->cache[(addr >> ITRACE_VIEW_CACHE_SHIFT) % ITRACE_VIEW_CACHE] = mapping;
	return mapping;
}

const struct itrace_mapping *itrace_view__resolve(struct itrace_view *view, u64 addr)
{
	const struct itrace_mapping *mapping = itrace_view__find(view, addr);

	if (mapping || itrace_timeline__add_kernel(view->timeline, addr))
		return mapping;
	return itrace_view__find(view, addr);
}
