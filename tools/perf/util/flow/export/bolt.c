// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the profile that llvm-bolt takes with -data. A line has a branch's source and its
 * target, each as "1 FUNCTION OFFSET" or "0 [unknown] 0", its mispredictions and its count.
 */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "util/alloc/ptr-hashmap.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/flow/functions.h"
#include "util/map.h"
#include "util/symbol.h"
#include "binaries.h"
#include "export.h"

/* Where one of BOLT's basic blocks starts, and what leads there. */
struct leader {
	u64	offset;
	u64	nr_jumps;	/* taken branches */
	u64	before;		/* a conditional branch that ends there, or 0 */
};

struct bolt {
	const struct flow_binary	*binary;
	FILE				*fp;
	struct hashmap			*numbers;	/* of the local symbols */
	DECLARE_ARRAY(struct leader, leaders);
	const struct symbol		*last;
	u64				nr_lines;
};

static size_t hash_name(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool same_name(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

/* BOLT numbers the local functions of one name from 1, by their addresses. */
static void number_locals(struct bolt *bolt)
{
	struct hashmap *counts = hashmap__new(hash_name, same_name, NULL);
	struct symbol *symbol;
	struct rb_node *node;

	bolt->numbers = must_alloc(ptr_hashmap__new());
	dso__for_each_symbol(map__dso(bolt->binary->map), symbol, node) {
		const char *name = symbol->name;
		long number = 0;

		if (symbol->binding != STB_LOCAL)
			continue;

		hashmap__find(counts, name, &number);
		hashmap__set(counts, name, number + 1, NULL, NULL);
		hashmap__add(bolt->numbers, symbol, number + 1);
	}
	hashmap__free(counts);
}

static const struct symbol *find_symbol(struct bolt *bolt, u64 offset)
{
	const struct symbol *symbol = bolt->last;

	if (!symbol || offset < symbol->start || offset >= symbol->end)
		symbol = map__find_symbol(bolt->binary->map, offset);
	bolt->last = symbol ?: bolt->last;
	return symbol;
}

static void write_end(struct bolt *bolt, const struct symbol *symbol, u64 offset)
{
	const char *plt = symbol ? strstr(symbol->name, "@plt") : NULL;
	long number;

	if (!symbol) {
		fputs("0 [unknown] 0 ", bolt->fp);
		return;
	}

	fputs("1 ", bolt->fp);
	for (const char *c = symbol->name; *c && c != plt; c++) {
		if (*c == ' ' || *c == '\\')
			putc_unlocked('\\', bolt->fp);
		putc_unlocked((unsigned char)*c < ' ' ? '?' : *c, bolt->fp);
	}
	if (plt)
		fputs("@PLT", bolt->fp);
	else if (hashmap__find(bolt->numbers, symbol, &number))
		fprintf(bolt->fp, "/%ld", number);
	fprintf(bolt->fp, " %" PRIx64 " ", offset - symbol->start);
}

static void write_line(struct bolt *bolt, u64 from, u64 to, bool is_within, u64 count)
{
	const struct symbol *source = find_symbol(bolt, from);
	const struct symbol *target = is_within ? find_symbol(bolt, to) : NULL;

	if (!source || !flow_symbol__is_selected(source->name))
		return;

	write_end(bolt, source, from);
	write_end(bolt, target, to);
	fprintf(bolt->fp, "0 %" PRIu64 "\n", count);
	bolt->nr_lines++;
}

static int compare_leaders(const void *left, const void *right)
{
	return compare_u64(((const struct leader *)left)->offset,
			   ((const struct leader *)right)->offset);
}

static void add_leader(struct bolt *bolt, u64 offset, u64 nr_jumps, u64 before)
{
	*array__add(&bolt->leaders) = (struct leader){ offset, nr_jumps, before };
}

static void write_branches(struct bolt *bolt)
{
	const struct flow_binary *binary = bolt->binary;
	const struct flow_branch *branch;

	array__for_each(&binary->branches, branch) {
		bool is_within = flow_branch__is_within(branch, binary);

		/* BOLT's blocks go on after a call, so a return or a trap is no edge of them. */
		if (branch->kind == ITRACE_END_RETURN ||
		    branch->flags & (PERF_IP_FLAG_SYSCALLRET | PERF_IP_FLAG_INTERRUPT))
			continue;

		write_line(bolt, branch->from, branch->to, is_within, branch->count);
		if (is_within)
			add_leader(bolt, branch->to, branch->count, 0);
	}
}

/* Returns the offset of the instruction that has run and ends at @end, or 0. */
static u64 insn_before(const struct flow_binary *binary, u64 end)
{
	size_t nr = array__lower_bound(&binary->stretches, end);

	while (nr-- && end - binary->stretches.items[nr].offset <= 2 * ITRACE_PAGE_SIZE) {
		const struct flow_stretch *stretch = &binary->stretches.items[nr];
		const u8 *lengths = itrace_block__lengths(stretch->block);
		u64 at = stretch->offset;

		for (unsigned int i = 0; i < stretch->nr_insns && at < end; at += lengths[i++]) {
			if (at + lengths[i] == end)
				return at;
		}
	}
	return 0;
}

/* Knows what assemblers align code with, on x86 and on Arm. */
static bool is_nop(const struct flow_binary *binary, u64 start, u64 end)
{
	u8 bytes[ITRACE_LOOK_AHEAD] = {}, *byte = bytes;

	itrace_file__read(binary->file, start - binary->file->bias, bytes,
			  min_t(u64, end - start, sizeof(bytes) - 2));
	if (end - start == 4 && !memcmp(bytes, "\x1f\x20\x03\xd5", 4))
		return true;

	while (*byte == 0x66 || *byte == 0x2e)
		byte++;
	if (*byte == 0x90)
		return (u64)(byte + 1 - bytes) == end - start;
	return byte[0] == 0x0f && byte[1] == 0x1f;
}

/*
 * BOLT knows a block without a branch by its last instruction that is no NOP. It drops a block
 * that has only those, for which this returns 0.
 */
static u64 last_insn_of(const struct flow_binary *binary, u64 start, u64 end)
{
	u64 last = insn_before(binary, end);

	while (last >= start && is_nop(binary, last, end)) {
		end = last;
		last = insn_before(binary, end);
	}
	return last >= start ? last : 0;
}

/* What has run at the start of a block, and has not come by a branch, has come from before it. */
static void write_fall_throughs(struct bolt *bolt)
{
	const struct flow_stretch *stretch;
	struct leader sum = {};
	u64 previous = 0;

	array__for_each(&bolt->binary->stretches, stretch) {
		const struct itrace_block *block = stretch->block;
		u64 end = stretch->offset + block->size;

		if (block->end == ITRACE_END_CONDITIONAL && block->flags) {
			add_leader(bolt, end, 0, end - block->last_length);
			add_leader(bolt, end + block->displacement, 0, 0);
		}
	}
	array__sort(&bolt->leaders, compare_leaders);

	for (size_t i = 0; i < bolt->leaders.nr; i++) {
		const struct leader *leader = &bolt->leaders.items[i];
		const struct symbol *symbol;
		u64 count, from;

		sum.nr_jumps += leader->nr_jumps;
		sum.before |= leader->before;
		if (i + 1 < bolt->leaders.nr && leader[1].offset == leader->offset)
			continue;

		count = flow_binary__count(bolt->binary, leader->offset, leader->offset);
		symbol = count > sum.nr_jumps ? find_symbol(bolt, leader->offset) : NULL;
		from = !symbol || symbol->start == leader->offset ? 0 : sum.before ?:
		       last_insn_of(bolt->binary, max(previous, symbol->start), leader->offset);
		if (from)
			write_line(bolt, from, leader->offset, /*is_within=*/true,
				   count - sum.nr_jumps);
		sum = (struct leader){};
		previous = leader->offset;
	}
}

static int write_profile(const struct flow_binary *binary, FILE *fp)
{
	struct bolt bolt = { .binary = binary, .fp = fp };

	map__load(binary->map);
	number_locals(&bolt);
	write_branches(&bolt);
	write_fall_throughs(&bolt);
	hashmap__free(bolt.numbers);
	free(bolt.leaders.items);
	if (bolt.nr_lines)
		return 0;

	pr_err("No function of %s that has a symbol has run, and BOLT needs symbols.\n",
	       dso__long_name(map__dso(binary->map)));
	return -ENODATA;
}

int flow_export__bolt(const struct flow_export *export)
{
	return flow_binaries__write_one(export->input, write_profile, export->fp);
}
