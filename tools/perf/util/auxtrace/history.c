// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/err.h>
#include <linux/zalloc.h>

#include "util/hashmap.h"
#include "history.h"

int itrace_history__add(struct itrace_history *history, struct itrace_change change)
{
	if (history->nr && change.time <= history->changes[history->nr - 1].time) {
		change.time = history->changes[--history->nr].time;
	} else if (history->nr == history->allocated) {
		size_t allocated = history->allocated * 2 ?: 1;
		void *changes = reallocarray(history->changes, allocated, sizeof(change));

		if (!changes)
			return -ENOMEM;
		history->changes = changes;
		history->allocated = allocated;
	}
	history->changes[history->nr++] = change;
	return 0;
}

static size_t count_up_to(const struct itrace_history *history, u64 time)
{
	size_t low = 0, high = history->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (history->changes[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct itrace_change *itrace_history__at(const struct itrace_history *history, u64 time,
					       u64 *until)
{
	size_t nr;

	if (!history)
		return NULL;

	nr = count_up_to(history, time);
	if (nr < history->nr && history->changes[nr].time < *until)
		*until = history->changes[nr].time;
	return nr ? &history->changes[nr - 1] : NULL;
}

const struct itrace_change *itrace_history__after(const struct itrace_history *history, u64 time)
{
	size_t nr;

	if (!history)
		return NULL;

	nr = count_up_to(history, time);
	return nr < history->nr ? &history->changes[nr] : NULL;
}

int itrace_histories__add(struct hashmap *histories, long key, struct itrace_change change)
{
	struct itrace_history *history;

	if (!hashmap__find(histories, key, &history)) {
		history = zalloc(sizeof(*history));
		if (!history || hashmap__add(histories, key, history)) {
			free(history);
			return -ENOMEM;
		}
	}
	return itrace_history__add(history, change);
}

const struct itrace_history *itrace_histories__find(const struct hashmap *histories, long key)
{
	struct itrace_history *history = NULL;

	hashmap__find(histories, key, &history);
	return history;
}

void itrace_histories__delete(struct hashmap *histories)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!histories)
		return;

	hashmap__for_each_entry(histories, entry, bucket) {
		struct itrace_history *history = entry->pvalue;

		free(history->changes);
		free(history);
	}
	hashmap__free(histories);
}
