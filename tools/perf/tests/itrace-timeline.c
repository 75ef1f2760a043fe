// SPDX-License-Identifier: GPL-2.0
/*
 * The versions that a trace's timeline keeps, against plain copies of each. Old versions are
 * checked after all changes have been made, as none of those may have touched them.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "tests.h"
#include "util/auxtrace/mappings.h"
#include "util/auxtrace/pokes.h"
#include "util/debug.h"

#define NR_VERSIONS	300
#define NR_ADDRESSES	500

static int test__history(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u64 times[] = { 10, 20, 20, 15, 30 };
	struct itrace_history changes = {};
	u64 until = ITRACE_END_OF_TIME;

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct itrace_change change = { .time = times[i], .task = i };

		TEST_ASSERT_VAL("add", !itrace_history__add(&changes, change));
	}

	TEST_ASSERT_VAL("before the first",
			!itrace_history__at(&changes, 9, &until) && until == 10);
	until = ITRACE_END_OF_TIME;
	TEST_ASSERT_VAL("at a change", itrace_history__at(&changes, 10, &until)->task == 0);
	TEST_ASSERT_VAL("the next change", until == 20);
	TEST_ASSERT_VAL("a late one", itrace_history__at(&changes, 29, &until)->task == 3);
	TEST_ASSERT_VAL("an earlier end stays", until == 20);
	TEST_ASSERT_VAL("after one", itrace_history__after(&changes, 20)->time == 30);
	TEST_ASSERT_VAL("after the last", !itrace_history__after(&changes, 30));
	free(changes.changes);
	return TEST_OK;
}

/* Replaces whole mappings, as the timeline does. @starts has each address's start, plus 1. */
static const struct itrace_mappings *map_at_random(const struct itrace_mappings *set, u16 *starts,
						   struct arena *arena, unsigned int *seed)
{
	unsigned int start = rand_r(seed) % NR_ADDRESSES;
	unsigned int end = min_t(unsigned int, start + 1 + rand_r(seed) % 4, NR_ADDRESSES);

	start = starts[start] ? starts[start] - 1U : start;
	while (end < NR_ADDRESSES && starts[end] && starts[end] == starts[end - 1])
		end++;
	for (unsigned int addr = start; addr < end; addr++)
		starts[addr] = start + 1;

	return itrace_mappings__replace(set, &(struct itrace_mapping){ start, end - start, NULL },
					1, arena);
}

static int test__mappings(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct itrace_mappings *sets[NR_VERSIONS];
	static u16 starts[NR_VERSIONS][NR_ADDRESSES];
	struct arena arena = {};
	unsigned int seed = 1;

	/* Some versions come from an older one than the last, as after a fork. */
	for (int version = 1; version < NR_VERSIONS; version++) {
		int parent = version % 10 ? version - 1 : version - 1 - rand_r(&seed) % 10;

		memcpy(starts[version], starts[parent], sizeof(starts[0]));
		sets[version] = map_at_random(sets[parent], starts[version], &arena, &seed);
	}

	for (int version = 0; version < NR_VERSIONS; version++) {
		for (unsigned int addr = 0; addr < NR_ADDRESSES; addr++) {
			const struct itrace_mapping *found =
				itrace_mappings__find(sets[version], addr);

			TEST_ASSERT_EQUAL("start", (int)(found ? found->start + 1 : 0),
					  starts[version][addr]);
		}
	}
	arena__clear(&arena);
	return TEST_OK;
}

static int test__pokes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static u8 code[NR_VERSIONS][NR_ADDRESSES];
	const u64 base = 0xffffffff81000003;
	struct itrace_pokes all;
	unsigned int seed = 1;

	TEST_ASSERT_VAL("init", !itrace_pokes__init(&all));
	for (int version = 1; version < NR_VERSIONS; version++) {
		size_t size = 1 + rand_r(&seed) % (version % 50 ? 5 : 200);
		size_t at = rand_r(&seed) % (NR_ADDRESSES - size);

		memcpy(code[version], code[version - 1], NR_ADDRESSES);
		memset(code[version] + at, version, size);
		TEST_ASSERT_VAL("add", !itrace_pokes__add(&all, 10 * version, base + at,
							  code[version] + at, size));
	}

	for (u32 version = 0; version < NR_VERSIONS; version++) {
		size_t at = rand_r(&seed) % (NR_ADDRESSES - 40);
		u32 same = itrace_pokes__last_change(&all, version, base + at, 40);
		u64 until = ITRACE_END_OF_TIME;
		u8 bytes[NR_ADDRESSES] = {};

		itrace_pokes__apply(&all, version, base, bytes, sizeof(bytes));
		TEST_ASSERT_VAL("bytes", !memcmp(bytes, code[version], sizeof(bytes)));
		TEST_ASSERT_VAL("time",
				itrace_pokes__version(&all, 10 * version + 9, &until) == version);
		TEST_ASSERT_VAL("not later", same <= version);
		TEST_ASSERT_VAL("last change", !memcmp(code[same] + at, code[version] + at, 40));
	}
	itrace_pokes__exit(&all);
	return TEST_OK;
}

static struct test_case tests__itrace_timeline[] = {
	TEST_CASE("Histories", history),
	TEST_CASE("Versions of mappings", mappings),
	TEST_CASE("Versions of the kernel's code", pokes),
	{ .name = NULL, }
};

struct test_suite suite__itrace_timeline = {
	.desc = "Timeline of a trace",
	.test_cases = tests__itrace_timeline,
};
