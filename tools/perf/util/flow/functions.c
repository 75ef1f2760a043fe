// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/binaries/functions.h"
#include "util/dso.h"
#include "util/hashmap.h"
#include "util/map.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "functions.h"

static const char * const pseudo_names[FLOW_NR_PSEUDO] = {
	[FLOW_ROOT]		= "[root]",
	[FLOW_SYSCALL]		= "[syscall]",
	[FLOW_INTERRUPT]	= "[interrupt]",
	[FLOW_SIGNAL]		= "[signal]",
	[FLOW_OFF_CPU]		= "[off CPU]",
	[FLOW_UNTRACED]		= "[untraced]",
	[FLOW_GAP]		= "[gap]",
};

static size_t hash_function(long key, void *ctx __maybe_unused)
{
	const struct flow_function *function = (void *)key;
	struct dso *dso = map__dso(function->map);

	return (size_t)dso + function->start;
}

static bool same_function(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct flow_function *a = (void *)key_a, *b = (void *)key_b;

	return a->start == b->start && RC_CHK_EQUAL(map__dso(a->map), map__dso(b->map));
}

static struct flow_function *add_function(struct flow_functions *functions,
					  struct flow_function function)
{
	struct flow_function *new = must_alloc(arena__alloc(&functions->arena, sizeof(*new)));

	*new = function;
	new->id = functions->all.nr;
	*array__add(&functions->all) = new;
	return new;
}

void flow_functions__init(struct flow_functions *functions, struct machine *machine)
{
	*functions = (struct flow_functions){
		.machine = machine,
		.by_start = hashmap__new(hash_function, same_function, NULL),
	};
	for (int kind = 0; kind < FLOW_NR_PSEUDO; kind++)
		add_function(functions, (struct flow_function){
			.kind = kind, .name = pseudo_names[kind],
		});
}

void flow_functions__exit(struct flow_functions *functions)
{
	hashmap__free(functions->by_start);
	free(functions->all.items);
	arena__clear(&functions->arena);
}

static enum flow_kind kind_of(const char *name)
{
	if (strstr(name, "setjmp"))
		return FLOW_SETJMP;
	if (!strcmp(name, ".plt"))
		return FLOW_PLT_HEAD;
	if (strstr(name, "@plt") || strstarts(name, "__x86_indirect_thunk"))
		return FLOW_STUB;
	if (function_name__is_cold(name))
		return FLOW_COLD;
	if (function_name__is_unwinder(name))
		return FLOW_UNWINDER;
	return strstr(name, "execve") ? FLOW_EXEC : FLOW_PLAIN;
}

static const char *make_name(struct flow_functions *functions, const struct flow_function *function)
{
	char name[NAME_MAX + sizeof("+0xffffffffffffffff")];
	int length;

	if (!function->start)
		return "[unknown]";

	length = scnprintf(name, sizeof(name), "%s+%#" PRIx64, flow_function__dso(function),
			   function->start);
	return memcpy(must_alloc(arena__alloc(&functions->arena, length + 1)), name, length + 1);
}

struct flow_place flow_functions__find(struct flow_functions *functions,
				       struct itrace_location location)
{
	struct flow_function key = {}, *function;
	struct function_extent extent;
	u64 offset;

	if (!location.region || !location.region->file->map)
		return (struct flow_place){};

	offset = itrace_region__dso_offset(location.region, location.offset);
	key.map = location.region->file->map;
	extent = map__function_at(key.map, functions->machine, offset);
	key.start = extent.start;

	if (!hashmap__find(functions->by_start, &key, &function)) {
		key.name = extent.symbol ? extent.symbol->name : make_name(functions, &key);
		key.kind = kind_of(key.name);
		key.is_kernel = location.region->kernel_addr;
		function = add_function(functions, key);
		hashmap__add(functions->by_start, function, function);
	}
	return (struct flow_place){ function, offset == extent.start };
}

const char *flow_function__dso(const struct flow_function *function)
{
	return function->map ? dso__short_name(map__dso(function->map)) : "";
}

const char *flow_function__path(const struct flow_function *function)
{
	return function->map ? dso__long_name(map__dso(function->map)) : "";
}

bool flow_symbol__is_selected(const char *name)
{
	return !symbol_conf.sym_list || (name && strlist__has_entry(symbol_conf.sym_list, name));
}

bool flow_function__is_selected(const struct flow_function *function)
{
	if (symbol_conf.dso_list &&
	    !strlist__has_entry(symbol_conf.dso_list, flow_function__dso(function)) &&
	    !strlist__has_entry(symbol_conf.dso_list, flow_function__path(function)))
		return false;
	return flow_symbol__is_selected(function->name);
}
