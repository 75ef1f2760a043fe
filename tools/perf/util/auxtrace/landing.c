// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/alloc/array.h"
#include "util/binaries/functions.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "landing.h"

#define CACHE_BITS	10
/* The jump can be in a function without a name, which the unwinder has called. */
#define UNWINDER_DEPTH	4

/* The function around @addr, by its addresses in the process. */
struct site {
	u64	addr, start, end;
};

struct landing_cache {
	struct site	sites[1 << CACHE_BITS];
};

/* Returns the function's name, or "" if it has none. */
static const char *look_up(struct thread *thread, u64 addr, struct site *site)
{
	struct maps *maps = thread__maps(thread);
	struct map *map = maps ? maps__find(maps, addr) : NULL;
	struct function_extent function = {};

	*site = (struct site){ .addr = addr };
	if (map) {
		u64 offset = map__map_ip(map, addr);

		function = map__function_at(map, maps__machine(maps), offset);
		if (function.start) {
			site->start = addr - (offset - function.start);
			site->end = addr + min(function.end - offset, map__end(map) - addr);
		}
	}
	map__put(map);
	return function.symbol ? function.symbol->name : "";
}

static const struct site *find_site(struct landing_cache *cache, struct thread *thread, u64 addr)
{
	struct site *site = &cache->sites[hash_64(addr, CACHE_BITS)];

	if (site->addr != addr)
		look_up(thread, addr, site);
	return site;
}

static bool has(const struct site *site, u64 addr)
{
	return addr >= site->start && addr < site->end;
}

bool landing__is_possible(struct landing_cache **cache, struct thread *thread, u64 from, u64 to)
{
	const struct site *target;

	if (!*cache)
		*cache = must_alloc(zalloc(sizeof(**cache)));
	if (has(find_site(*cache, thread, from), to))
		return false;

	target = find_site(*cache, thread, to);
	return target->start && target->start != to;
}

/* A call can be the last instruction of its function. */
static u64 call_site(const struct landing_stack *stack, size_t nr)
{
	return stack->return_address(stack->frames, nr) - 1;
}

static bool is_unwinding(const struct landing_stack *stack, struct thread *thread, u64 from)
{
	struct site site;

	for (size_t i = 1; i <= UNWINDER_DEPTH && i <= stack->depth; i++) {
		if (function_name__is_unwinder(look_up(thread, call_site(stack, stack->depth - i),
						       &site)))
			return true;
	}
	return function_name__is_unwinder(look_up(thread, from, &site));
}

/* A function can have thrown from its cold part, and catch in its hot one. */
static bool is_part_of(struct thread *thread, u64 addr, const char *function)
{
	struct site site;
	const char *name = look_up(thread, addr, &site);
	size_t length = strlen(function);

	return length && !strncmp(name, function, length) &&
	       (name[length] == '.' || name[length] == ' ') && function_name__is_cold(name);
}

size_t landing__depth(const struct landing_stack *stack, struct thread *thread, u64 from, u64 to)
{
	struct site target;
	const char *name = look_up(thread, to, &target);

	if (function_name__is_cold(name) || !is_unwinding(stack, thread, from))
		return stack->depth;

	for (size_t nr = stack->depth; nr--; ) {
		if (has(&target, call_site(stack, nr)) ||
		    is_part_of(thread, call_site(stack, nr), name))
			return nr;
	}
	/* The trace began after that function had made its call. */
	return 0;
}
