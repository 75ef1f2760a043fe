// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/event.h"
#include "util/sample.h"
#include "turns.h"

#define NEVER	(-1ULL)

struct owner {
	int			cpu;
	u64			since;		/* the first record of its trace in the sink */
	bool			is_running;	/* according to a SWITCH record */
	u32			emptied_at;	/* the changes at its last AUX record */
	u32			last_barrier;	/* of its own, if it is a thread */
	struct cs_etm_turn	*turns;		/* whose trace is in the sink */
	size_t			nr_turns, allocated;
};

int cs_etm_turns__init(struct cs_etm_turns *turns, struct cs_etm_changes *changes,
		       const struct cs_etm_ids *ids, bool has_times)
{
	*turns = (struct cs_etm_turns){
		.changes = changes,
		.ids = ids,
		.has_times = has_times,
		.owners = ptr_hashmap__new(),
	};
	return turns->owners ? 0 : -ENOMEM;
}

void cs_etm_turns__exit(struct cs_etm_turns *turns)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!turns->owners)
		return;

	hashmap__for_each_entry(turns->owners, entry, bucket) {
		free(((struct owner *)entry->pvalue)->turns);
		free(entry->pvalue);
	}
	hashmap__free(turns->owners);
	arena__clear(&turns->arena);
}

static struct owner *findnew_owner(struct cs_etm_turns *turns, int cpu, pid_t tid)
{
	long key = turns->has_times ? cpu : tid;
	struct owner *owner;

	if (hashmap__find(turns->owners, key, &owner))
		return owner;

	owner = zalloc(sizeof(*owner));
	if (!owner || hashmap__add(turns->owners, key, owner)) {
		free(owner);
		return NULL;
	}
	owner->cpu = turns->has_times ? cpu : -1;
	owner->since = NEVER;
	return owner;
}

static u32 last_barrier(const struct cs_etm_changes *changes)
{
	return changes->nr_barriers ? changes->barriers[changes->nr_barriers - 1].nr : 0;
}

/* Returns how many of the first @nr changes are known to be before what @owner does next. */
static u32 known_changes(const struct cs_etm_turns *turns, const struct owner *owner, u32 nr)
{
	return turns->has_times ? nr : max(min(nr, turns->rounds[0]), min(nr, owner->last_barrier));
}

static int start_turn(struct cs_etm_turns *turns, struct owner *owner, pid_t tid, u64 nr)
{
	u32 changes = known_changes(turns, owner, turns->changes->nr);
	u32 barrier = last_barrier(turns->changes);

	owner->since = min(owner->since, nr);

	/* Only a thread's first turn after each barrier says anything. */
	for (size_t i = owner->nr_turns; i-- && owner->turns[i].changes >= min(barrier, changes);) {
		if (owner->turns[i].tid == tid)
			return 0;
	}

	if (owner->nr_turns == owner->allocated) {
		void *larger = reallocarray(owner->turns, 2 * owner->allocated + 2,
					    sizeof(*owner->turns));

		if (!larger)
			return -ENOMEM;
		owner->turns = larger;
		owner->allocated = 2 * owner->allocated + 2;
	}
	owner->turns[owner->nr_turns++] = (struct cs_etm_turn){ owner->cpu, tid, changes };
	return 0;
}

/* A sink is emptied when the last CPU that uses it stops. */
static bool is_emptied_by(const struct cs_etm_turns *turns, const struct owner *other,
			  const struct owner *owner, u32 *first)
{
	const struct cs_etm_cpu *a = cs_etm_ids__cpu(turns->ids, owner->cpu);
	const struct cs_etm_cpu *b = cs_etm_ids__cpu(turns->ids, other->cpu);

	if (!a || !b || !cs_etm_cpu__may_share_sink(a, b))
		return false;
	if (a->has_sink && b->has_sink)
		*first = max(*first, other->emptied_at);
	return !other->is_running;
}

/* Moves the turns of @from to those of @to. */
static int move_turns(struct owner *to, struct owner *from)
{
	size_t nr = to->nr_turns + from->nr_turns;

	if (nr > to->allocated) {
		void *larger = reallocarray(to->turns, nr, sizeof(*to->turns));

		if (!larger)
			return -ENOMEM;
		to->turns = larger;
		to->allocated = nr;
	}
	if (from->nr_turns)
		memcpy(to->turns + to->nr_turns, from->turns, from->nr_turns * sizeof(*to->turns));
	to->nr_turns = nr;
	to->since = min(to->since, from->since);
	from->nr_turns = 0;
	from->since = NEVER;
	return 0;
}

static int empty_sink(struct cs_etm_turns *turns, struct owner *owner, bool is_shared,
		      struct cs_etm_bounds *bounds)
{
	struct hashmap_entry *entry;
	size_t bucket;

	bounds->first = max(owner->emptied_at, turns->floor);
	if (is_shared) {
		hashmap__for_each_entry(turns->owners, entry, bucket) {
			if (entry->pvalue != owner &&
			    is_emptied_by(turns, entry->pvalue, owner, &bounds->first) &&
			    move_turns(owner, entry->pvalue))
				return -ENOMEM;
		}
	}

	if (owner->nr_turns && last_barrier(turns->changes) > bounds->first) {
		size_t size = owner->nr_turns * sizeof(*owner->turns);
		void *copy = arena__alloc(&turns->arena, size);

		if (!copy)
			return -ENOMEM;
		bounds->turns = memcpy(copy, owner->turns, size);
		bounds->nr_turns = owner->nr_turns;
	}
	bounds->since = min(owner->since, bounds->until);

	/* A TRBE that is full goes on at once. */
	owner->since = owner->is_running ? bounds->until : NEVER;
	owner->nr_turns = 0;
	owner->emptied_at = known_changes(turns, owner, bounds->last);
	return 0;
}

/* No trace is from before the first turn, so nothing that came before is a barrier to it. */
static void begin(struct cs_etm_turns *turns)
{
	if (!turns->has_begun) {
		turns->floor = turns->changes->nr;
		turns->changes->nr_barriers = 0;
	}
	turns->has_begun = true;
}

static int note_own_barrier(struct cs_etm_turns *turns)
{
	const struct cs_etm_changes *changes = turns->changes;
	struct owner *owner;

	if (turns->has_times || !changes->nr_barriers || last_barrier(changes) != changes->nr)
		return 0;

	owner = findnew_owner(turns, -1, changes->barriers[changes->nr_barriers - 1].tid);
	if (!owner)
		return -ENOMEM;
	owner->last_barrier = changes->nr;
	return 0;
}

int cs_etm_turns__add(struct cs_etm_turns *turns, const union perf_event *event,
		      const struct perf_sample *sample, int cpu, u64 nr,
		      struct cs_etm_bounds *bounds)
{
	u32 type = event->header.type;
	bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
	struct owner *owner;

	if (!is_switch && type != PERF_RECORD_ITRACE_START && type != PERF_RECORD_AUX &&
	    type != PERF_RECORD_EXIT)
		return note_own_barrier(turns);

	owner = findnew_owner(turns, cpu, sample->tid);
	if (!owner)
		return -ENOMEM;

	if (type == PERF_RECORD_AUX) {
		bool is_raw = event->header.size >= sizeof(event->aux) &&
			      event->aux.flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;

		turns->has_begun = true;
		*bounds = (struct cs_etm_bounds){
			.until = nr,
			.time = sample->time == -1ULL ? 0 : sample->time,
			.last = turns->changes->nr,
		};
		return empty_sink(turns, owner, turns->has_times && !is_raw, bounds);
	}
	if (type == PERF_RECORD_ITRACE_START) {
		begin(turns);
		return start_turn(turns, owner, event->itrace_start.tid, nr);
	}

	owner->is_running = is_switch && !(event->header.misc & PERF_RECORD_MISC_SWITCH_OUT);
	if (type == PERF_RECORD_EXIT && !owner->nr_turns)
		owner->since = NEVER;
	/* A CPU that traces all of its tasks has only one ITRACE_START. */
	if (owner->is_running && owner->since != NEVER)
		return start_turn(turns, owner, sample->tid, nr);
	return 0;
}

void cs_etm_turns__end_round(struct cs_etm_turns *turns)
{
	turns->rounds[0] = turns->rounds[1];
	turns->rounds[1] = turns->changes->nr;
}

u64 cs_etm_turns__open_since(const struct cs_etm_turns *turns)
{
	struct hashmap_entry *entry;
	u64 since = NEVER;
	size_t bucket;

	hashmap__for_each_entry(turns->owners, entry, bucket)
		since = min(since, ((struct owner *)entry->pvalue)->since);
	return since;
}

void cs_etm_turns__give_up(struct cs_etm_turns *turns)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(turns->owners, entry, bucket)
		((struct owner *)entry->pvalue)->since = NEVER;
}
