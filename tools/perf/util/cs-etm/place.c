// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "a64.h"
#include "place.h"

/* The numbers of arm64's system calls. */
enum { NR_PRCTL = 167, NR_MUNMAP = 215, NR_EXECVE = 221, NR_MMAP = 222, NR_EXECVEAT = 281 };

/* How far before a system call its number is looked for. */
#define MAX_CALL_SIZE	(16 * A64_INSN_SIZE)
/* How many later versions of the code at an address are tried. */
#define MAX_CANDIDATES	16

/* Returns the barrier after @last, or else after @place, if it is no later than change @limit. */
static const struct cs_etm_barrier *next_barrier(const struct cs_etm_place *place,
						 const struct cs_etm_barrier *last, u32 limit)
{
	const struct cs_etm_changes *changes = &place->shared->changes;
	const struct cs_etm_barrier *next;

	next = last ? last + 1 : cs_etm_changes__barrier_after(changes, place->now);
	return next < cs_etm_changes__end(changes) && next->nr <= limit ? next : NULL;
}

/* Returns the last change that can be reached from @nr without passing a barrier. */
static u32 before_barrier(const struct cs_etm_changes *changes, u32 nr)
{
	const struct cs_etm_barrier *barrier = cs_etm_changes__barrier_after(changes, nr);

	return barrier < cs_etm_changes__end(changes) ? barrier->nr - 1 : changes->nr;
}

static void find_barriers(struct cs_etm_place *place)
{
	const struct cs_etm_barrier *barrier = NULL;
	u64 start = -1ULL, end = 0;

	place->has_barrier = false;
	while ((barrier = next_barrier(place, barrier, place->bounds->reach))) {
		if (barrier->pid != place->view.pid)
			continue;

		place->has_barrier = true;
		if (barrier->type == CS_ETM_BARRIER_MMAP) {
			start = min(start, barrier->start);
			end = max(end, barrier->start + barrier->size);
		}
	}
	place->contested = start;
	place->contested_size = end > start ? end - start : 0;
	if (!place->has_barrier)
		place->calls = (struct cs_etm_calls){};
}

static void move_to(struct cs_etm_place *place, u32 nr)
{
	struct cs_etm_shared *shared = place->shared;
	u32 last = place->bounds->last;

	/* Without a clock, nothing tells when the harmless changes came, so take them at once. */
	place->now = max(place->now, nr);
	if (!shared->has_clock)
		place->now = max(place->now,
				 min(before_barrier(&shared->changes, place->now), last));

	place->next_timestamp = -1ULL;
	if (shared->has_clock && place->now < last) {
		u64 time = shared->changes.items[place->now].time;

		place->next_timestamp = time > shared->clock.time_zero ||
					(s64)shared->clock.time_zero < 0 ?
					perf_time_to_tsc(time, &shared->clock) : 0;
	}
	itrace_view__of_thread(&place->view, place->tid, place->now);
	find_barriers(place);
}

/* Returns how many changes had been made at @timestamp, but not more than @limit. */
static u32 changes_at(const struct cs_etm_place *place, u64 timestamp, u32 limit)
{
	struct cs_etm_shared *shared = place->shared;
	u64 time = tsc_to_perf_time(timestamp, &shared->clock);

	if (!timestamp)
		return limit;
	return min(cs_etm_changes__at(&shared->changes, time), limit);
}

void cs_etm_place__set_time(struct cs_etm_place *place, u64 timestamp)
{
	if (timestamp && timestamp >= place->next_timestamp)
		move_to(place, changes_at(place, timestamp, place->bounds->last));
}

void cs_etm_place__lose_track(struct cs_etm_place *place)
{
	if (place->has_barrier && !place->calls.is_in_call)
		place->calls = (struct cs_etm_calls){ .is_in_call = true, .number = -1 };
}

static bool knows(struct itrace_view *view, u64 addr)
{
	return addr ? !!itrace_view__find(view, addr)->region : view->pid != -1;
}

/*
 * Moves on to the change that maps @addr, or that names the thread if that is 0. It may
 * be beyond the fragment's bounds, as perf record can describe a task at the end.
 */
static void move_until_known(struct cs_etm_place *place, u64 addr)
{
	u32 limit = before_barrier(&place->shared->changes, place->bounds->reach);
	struct itrace_view view;

	if (place->view.until > limit || knows(&place->view, addr))
		return;

	itrace_view__init(&view, place->view.timeline, place->view.kernel_start);
	itrace_view__of_thread(&view, place->tid, limit);
	if (!knows(&view, addr))
		return;

	while (!knows(&place->view, addr) && place->view.until <= limit)
		move_to(place, place->view.until);
}

/* The thread's current turn is no earlier than its first one since the last barrier. */
static u32 start_of_turn(const struct cs_etm_place *place)
{
	const struct cs_etm_changes *changes = &place->shared->changes;
	const struct cs_etm_barrier *next = cs_etm_changes__barrier_after(changes, place->now);
	u32 passed = next > changes->barriers ? next[-1].nr : 0;
	const struct cs_etm_bounds *bounds = place->bounds;

	for (u32 i = 0; i < bounds->nr_turns; i++) {
		const struct cs_etm_turn *turn = &bounds->turns[i];

		if (turn->tid == place->tid && (turn->cpu == place->cpu || turn->cpu == -1) &&
		    turn->changes >= passed)
			return turn->changes;
	}
	return 0;
}

static void start_thread(struct cs_etm_place *place, pid_t tid)
{
	place->tid = tid;
	place->calls = (struct cs_etm_calls){};
	move_to(place, start_of_turn(place));
	move_until_known(place, 0);
	cs_etm_place__lose_track(place);
}

void cs_etm_place__set_thread(struct cs_etm_place *place, pid_t tid)
{
	if (tid != place->tid || !place->view.until)
		start_thread(place, tid);
}

void cs_etm_place__init(struct cs_etm_place *place, struct cs_etm_shared *shared,
			const struct cs_etm_bounds *bounds, int cpu, pid_t tid)
{
	place->shared = shared;
	place->bounds = bounds;
	place->cpu = cpu;
	place->tid = tid;
	place->now = bounds->first;
	place->next_timestamp = -1ULL;
	place->has_barrier = false;
	place->contested_size = 0;
	place->calls = (struct cs_etm_calls){};
	itrace_view__init(&place->view, &shared->changes.timeline, shared->kernel_start);
}

bool cs_etm_place__equal(const struct cs_etm_place *a, const struct cs_etm_place *b)
{
	const struct cs_etm_calls *x = &a->calls, *y = &b->calls;

	return a->tid == b->tid && a->now == b->now && a->view.until == b->view.until &&
	       x->is_in_call == y->is_in_call && x->number == y->number &&
	       x->return_address == y->return_address && x->has_unmapped == y->has_unmapped &&
	       x->has_remapped == y->has_remapped && x->confirmed == y->confirmed;
}

static int call_number(const struct itrace_mapping *mapping, u64 return_address)
{
	u64 end = return_address - mapping->start;
	size_t size = min_t(u64, end, MAX_CALL_SIZE);
	u8 code[MAX_CALL_SIZE];

	if (!cs_etm_memory__is_open(mapping) || end > mapping->size ||
	    itrace_file__read(mapping->region->file, mapping->region->offset + end - size, code,
			      size) != size)
		return -1;
	return a64_code__syscall_number(code, size);
}

void cs_etm_place__make_call(struct cs_etm_place *place, const struct itrace_mapping *mapping,
			     u64 return_address)
{
	struct cs_etm_calls *calls = &place->calls;

	if (!place->has_barrier)
		return;

	calls->is_in_call = true;
	calls->number = call_number(mapping, return_address);
	calls->return_address = return_address;
	calls->confirmed = NULL;
	calls->has_remapped |= calls->has_unmapped && calls->number == NR_MMAP;
	calls->has_unmapped |= calls->number == NR_MUNMAP;
}

static bool is_exec(int number)
{
	return number == NR_EXECVE || number == NR_EXECVEAT;
}

/*
 * An exec that fails returns like any other call, and an interrupted one is made again.
 * The number has to be known, as any call can end in the handler of a signal.
 */
static bool has_executed(const struct cs_etm_calls *calls, u64 addr)
{
	return is_exec(calls->number) && addr != calls->return_address &&
	       addr != calls->return_address - A64_INSN_SIZE;
}

/* Returns the barrier that the call before @addr is known to have made, or 0. */
static u32 made_by_call(const struct cs_etm_place *place, u64 addr)
{
	bool is_new = has_executed(&place->calls, addr);
	const struct cs_etm_barrier *barrier = NULL;

	if (!is_new && place->calls.number != NR_PRCTL)
		return 0;

	while ((barrier = next_barrier(place, barrier, place->bounds->last))) {
		if (barrier->tid != place->tid)
			continue;
		if (!is_new)
			return barrier->type == CS_ETM_BARRIER_NAME ? barrier->nr : 0;
		if (barrier->type == CS_ETM_BARRIER_EXEC)
			return barrier->nr;
	}
	return 0;
}

static void return_from_call(struct cs_etm_place *place, u64 addr, const struct cs_etm_ahead *ahead)
{
	struct cs_etm_outlook outlook = cs_etm_ahead__survey(ahead, place->shared->has_clock);
	u32 limit = changes_at(place, outlook.timestamp, place->bounds->last), made = 0;
	const struct cs_etm_barrier *barrier = NULL;

	if (outlook.may_call) {
		made = made_by_call(place, addr);
	} else {
		/* Before the sink was emptied, the thread may have gone on to another CPU. */
		while ((barrier = next_barrier(place, barrier, limit))) {
			if (barrier->tid == place->tid &&
			    (outlook.timestamp || barrier->cpu == place->cpu || barrier->cpu == -1))
				made = barrier->nr;
		}
	}
	place->calls.is_in_call = false;
	if (made)
		move_to(place, made);
}

/* Returns the thread's next barrier in this fragment, if that is an exec on this CPU. */
static const struct cs_etm_barrier *next_exec(const struct cs_etm_place *place)
{
	const struct cs_etm_barrier *barrier = NULL;

	do {
		barrier = next_barrier(place, barrier, place->bounds->last);
	} while (barrier && barrier->tid != place->tid);

	return barrier && barrier->type == CS_ETM_BARRIER_EXEC &&
	       (barrier->cpu == place->cpu || barrier->cpu == -1) ? barrier : NULL;
}

static bool calls_exec(void *arg, u64 return_address)
{
	struct cs_etm_place *place = arg;
	const struct itrace_mapping *mapping;

	mapping = cs_etm_memory__open(place->shared, &place->view, return_address - A64_INSN_SIZE);
	return is_exec(call_number(mapping, return_address));
}

/*
 * A program that executes itself, as BusyBox does, can come back at the same addresses, so
 * its code shows no change. If the exec has slept, its call is in an earlier fragment. Then
 * the trace starts at the entry point, and has no call that could make the exec later.
 * Returns false if it needs the main thread.
 */
static bool pass_own_exec(struct cs_etm_place *place, u64 addr, const struct cs_etm_ahead *ahead,
			  bool is_main)
{
	const struct cs_etm_barrier *exec = next_exec(place);
	struct itrace_view view;

	if (!exec || place->shared->has_clock || !knows(&place->view, addr))
		return true;

	itrace_view__init(&view, place->view.timeline, place->view.kernel_start);
	itrace_view__of_thread(&view, place->tid,
			       before_barrier(&place->shared->changes, exec->nr));
	if (!knows(&view, addr))
		return true;
	if (!is_main)
		return false;

	if (cs_etm_memory__is_entry(cs_etm_memory__open(place->shared, &view, addr), addr) &&
	    !cs_etm_ahead__may_call(ahead, calls_exec, place))
		move_to(place, exec->nr);
	return true;
}

static bool maps(const struct cs_etm_place *place, const struct cs_etm_barrier *barrier, u64 addr)
{
	return barrier->type == CS_ETM_BARRIER_MMAP && barrier->pid == place->view.pid &&
	       addr - barrier->start < barrier->size &&
	       (barrier->tid != place->tid || barrier->nr <= place->bounds->last);
}

/* Decides between the old code and that of the thread's own @barrier, if both fit the trace. */
static bool is_likely(const struct cs_etm_place *place, const struct cs_etm_barrier *barrier,
		      struct itrace_view *view, u64 addr)
{
	if (barrier->dead_from == barrier->nr)
		return place->calls.has_remapped;

	/* An exec often sleeps, and its system call is then in an earlier fragment. */
	return cs_etm_memory__is_entry(itrace_view__find(view, addr), addr);
}

/* Returns the first change up to @limit whose code at @addr the trace fits best, or 0 for none. */
static u32 choose_by_fit(struct cs_etm_place *place, u64 addr, u32 limit,
			 const struct cs_etm_ahead *ahead)
{
	unsigned int best = cs_etm_ahead__fit(ahead, place->shared, &place->view, addr), nr = 0;
	const struct cs_etm_barrier *barrier = NULL;
	bool is_confirmed = true;
	struct itrace_view view;
	u32 choice = 0;

	itrace_view__init(&view, place->view.timeline, place->view.kernel_start);
	while ((barrier = next_barrier(place, barrier, limit))) {
		bool is_own = barrier->tid == place->tid;
		unsigned int fit;

		if (!maps(place, barrier, addr))
			continue;

		itrace_view__of_thread(&view, place->tid, barrier->nr);
		fit = cs_etm_ahead__fit(ahead, place->shared, &view, addr);
		if (fit > best ||
		    (fit == best && !choice && is_own && is_likely(place, barrier, &view, addr))) {
			best = fit;
			choice = barrier->nr;
		}
		/* Another thread can replace the code at any time, and this one only in a call. */
		is_confirmed &= is_own && (fit < best || place->calls.return_address);
		if (++nr == MAX_CANDIDATES)
			break;
	}

	if (!choice && is_confirmed)
		place->calls.confirmed = itrace_view__find(&place->view, addr);
	place->calls.has_unmapped = false;
	place->calls.has_remapped = false;
	return choice;
}

/* Returns false if only the main thread can tell whether the code at @addr has been replaced. */
static bool settle_contest(struct cs_etm_place *place, u64 addr, const struct cs_etm_ahead *ahead,
			   bool is_main)
{
	const struct cs_etm_barrier *first = NULL;
	u32 limit = place->bounds->reach, choice;

	do {
		first = next_barrier(place, first, limit);
	} while (first && !maps(place, first, addr));
	if (!first || itrace_view__find(&place->view, addr) == place->calls.confirmed)
		return true;

	if (first->dead_from <= place->now) {
		move_to(place, first->nr);
		return true;
	}
	if (place->shared->has_clock)
		limit = changes_at(place, cs_etm_ahead__survey(ahead, true).timestamp, limit);
	if (limit < first->nr)
		return true;
	if (!is_main)
		return false;

	choice = choose_by_fit(place, addr, limit, ahead);
	if (choice)
		move_to(place, choice);
	return true;
}

bool cs_etm_place__enter(struct cs_etm_place *place, u64 addr, const struct cs_etm_ahead *ahead,
			 bool is_main)
{
	if (addr && place->calls.is_in_call && !place->calls.return_address &&
	    !pass_own_exec(place, addr, ahead, is_main))
		return false;
	if (place->calls.is_in_call)
		return_from_call(place, addr, ahead);
	if (addr)
		move_until_known(place, addr);
	return cs_etm_place__is_plain(place, addr) || settle_contest(place, addr, ahead, is_main);
}
