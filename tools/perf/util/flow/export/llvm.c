// SPDX-License-Identifier: GPL-2.0
/*
 * Writes LLVM's sample profile as text, for clang -fprofile-sample-use. It has a count for each
 * line of a function, by its distance from the function's first, and nests the inlined ones.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "util/binaries/line-table.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/flow/functions.h"
#include "util/map.h"
#include "util/symbol.h"
#include "util/text/escape.h"
#include "binaries.h"
#include "export.h"

/* A line's distance has so many bits. */
#define LINE_MASK	0xffff
/* The attribute DW_AT_GNU_discriminator, which elfutils has no name for. */
#define GNU_DISCRIMINATOR	0x2136

/* A function, or a copy of one that has been inlined into the scope @parent. */
struct scope {
	const char	*name;
	int		first_line;
	size_t		parent, end;	/* its own inlined scopes come before number @end */
	u32		call_line, call_discriminator;
	u64		total;
};

/* The code of a row of the line table. */
struct sample {
	u64	scope;
	u32	line, discriminator;
	u64	count;
	u64	start, end;	/* offsets */
};

struct llvm {
	const struct flow_binary	*binary;
	u64				bias;
	struct line_table		lines;
	FILE				*fp;
	bool				is_clang;
	u64				nr_functions;
	/* These are of one function. */
	DECLARE_ARRAY(struct scope, scopes);
	DECLARE_ARRAY(struct sample, samples);
	size_t				*scope_of_row;
};

static u32 number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/*
 * clang packs several numbers into a discriminator: the one that tells the blocks of a line apart,
 * and then how many times it has copied the code. A 0 takes one bit, and others 7 or 14.
 */
static u32 take_number(u32 *packed)
{
	u32 bits = *packed >> 1;
	bool is_zero = *packed & 1, is_long = bits & 0x20;

	*packed >>= is_zero ? 1 : is_long ? 14 : 7;
	if (is_zero)
		return 0;
	return (bits & 0x1f) | (is_long ? (bits >> 6 & 0x7f) << 5 : 0);
}

static void add_inlined(struct llvm *llvm, Dwarf_Die *die, size_t parent);

/* A row belongs to the last scope that claims it, which is the innermost. */
static void add_scope(struct llvm *llvm, Dwarf_Die *die, size_t parent)
{
	u32 discriminator = number_of(die, GNU_DISCRIMINATOR);
	struct scope scope = {
		.name = text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_name) ?: "_",
		.parent = parent,
		.call_line = number_of(die, DW_AT_call_line),
		.call_discriminator = llvm->is_clang ? take_number(&discriminator) : discriminator,
	};
	size_t nr = llvm->scopes.nr;
	Dwarf_Addr base, start, end;

	dwarf_decl_line(die, &scope.first_line);
	*array__add(&llvm->scopes) = scope;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0; ) {
		for (size_t row = array__lower_bound(&llvm->lines.rows, start);
		     row < llvm->lines.rows.nr && llvm->lines.rows.items[row].start < end; row++)
			llvm->scope_of_row[row] = nr;
	}
	add_inlined(llvm, die, nr);
	llvm->scopes.items[nr].end = llvm->scopes.nr;
}

static void add_inlined(struct llvm *llvm, Dwarf_Die *die, size_t parent)
{
	Dwarf_Die child;

	for (int ret = dwarf_child(die, &child); !ret; ret = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
			add_scope(llvm, &child, parent);
		else if (dwarf_tag(&child) == DW_TAG_lexical_block)
			add_inlined(llvm, &child, parent);
	}
}

static void add_sample(struct llvm *llvm, size_t nr)
{
	const struct line_row *row = &llvm->lines.rows.items[nr];
	u32 packed = row->discriminator;
	struct sample sample = {
		.scope = llvm->scope_of_row[nr] < llvm->scopes.nr ? llvm->scope_of_row[nr] : 0,
		.line = row->line,
		.discriminator = llvm->is_clang ? take_number(&packed) : packed,
		.start = row->start - llvm->bias,
		.end = row->end - llvm->bias,
	};

	sample.count = flow_binary__count(llvm->binary, sample.start, sample.end);
	if (llvm->is_clang)
		sample.count *= take_number(&packed) ?: 1;
	if (row->start != row->end)
		*array__add(&llvm->samples) = sample;
}

static int compare_places(const struct sample *a, const struct sample *b)
{
	return compare_u64(a->scope, b->scope) ?: compare_u64(a->line, b->line) ?:
	       compare_u64(a->discriminator, b->discriminator);
}

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return compare_places(a, b) ?: compare_u64(b->count, a->count) ?:
	       compare_u64(a->start, b->start);
}

/* After the sort, the first sample of a line has its count. */
static bool starts_line(const struct llvm *llvm, size_t nr)
{
	return !nr || compare_places(&llvm->samples.items[nr - 1], &llvm->samples.items[nr]);
}

static void add_totals(struct llvm *llvm)
{
	for (size_t i = 0; i < llvm->samples.nr; i++) {
		if (starts_line(llvm, i))
			llvm->scopes.items[llvm->samples.items[i].scope].total +=
				llvm->samples.items[i].count;
	}
	for (size_t i = llvm->scopes.nr; --i; )
		llvm->scopes.items[llvm->scopes.items[i].parent].total +=
			llvm->scopes.items[i].total;
}

static void write_place(const struct llvm *llvm, const struct scope *scope, int depth, u32 line,
			u32 discriminator)
{
	fprintf(llvm->fp, "\n%*s%u", depth, "", (line - scope->first_line) & LINE_MASK);
	if (discriminator)
		fprintf(llvm->fp, ".%u", discriminator);
	fputs(": ", llvm->fp);
}

static void write_targets(const struct llvm *llvm, const struct sample *sample)
{
	struct flow_branches branches =
		flow_binary__branches(llvm->binary, sample->start, sample->end);
	const struct flow_branch *branch;

	array__for_each(&branches, branch) {
		const struct symbol *target = flow_branch__is_within(branch, llvm->binary) ?
					      map__find_symbol(branch->target, branch->to) : NULL;
		bool is_call = branch->kind == ITRACE_END_CALL ||
			       branch->kind == ITRACE_END_INDIRECT_CALL;

		if (!target || target->start != branch->to || strpbrk(target->name, "@ :") ||
		    (!is_call && branch->from >= target->start && branch->from < target->end))
			continue;

		fputc(' ', llvm->fp);
		escape__text(llvm->fp, target->name);
		fprintf(llvm->fp, ":%" PRIu64, branch->count);
	}
}

static void write_scope(const struct llvm *llvm, size_t nr, int depth)
{
	const struct scope *scopes = llvm->scopes.items, *scope = &scopes[nr];

	for (size_t i = array__lower_bound(&llvm->samples, nr);
	     i < llvm->samples.nr && llvm->samples.items[i].scope == nr; i++) {
		const struct sample *sample = &llvm->samples.items[i];

		if (starts_line(llvm, i)) {
			write_place(llvm, scope, depth, sample->line, sample->discriminator);
			fprintf(llvm->fp, "%" PRIu64, sample->count);
		}
		write_targets(llvm, sample);
	}

	for (size_t i = nr + 1; i < scope->end; i = scopes[i].end) {
		write_place(llvm, scope, depth, scopes[i].call_line, scopes[i].call_discriminator);
		escape__text(llvm->fp, scopes[i].name);
		fprintf(llvm->fp, ":%" PRIu64, scopes[i].total);
		write_scope(llvm, i, depth + 1);
	}
}

static bool has_run(const struct llvm *llvm, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0; ) {
		if (start > 1 &&
		    flow_binary__count(llvm->binary, start - llvm->bias, end - llvm->bias))
			return true;
	}
	return false;
}

static int write_function(Dwarf_Die *die, void *data)
{
	struct llvm *llvm = data;
	Dwarf_Addr base, start, end;
	u64 nr_calls = 0;

	if (!has_run(llvm, die))
		return DWARF_CB_OK;

	llvm->scopes.nr = 0;
	llvm->samples.nr = 0;
	add_scope(llvm, die, 0);
	if (!flow_symbol__is_selected(llvm->scopes.items->name))
		return DWARF_CB_OK;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0; ) {
		/* The first range has the entry, and any other is a cold part. */
		if (!llvm->samples.nr)
			nr_calls = flow_binary__nr_calls(llvm->binary, start - llvm->bias,
							 end - llvm->bias);
		for (size_t row = array__lower_bound(&llvm->lines.rows, start);
		     row < llvm->lines.rows.nr && llvm->lines.rows.items[row].start < end; row++)
			add_sample(llvm, row);
	}
	array__sort(&llvm->samples, compare_samples);
	add_totals(llvm);

	escape__text(llvm->fp, llvm->scopes.items->name);
	fprintf(llvm->fp, ":%" PRIu64 ":%" PRIu64, llvm->scopes.items->total, nr_calls);
	write_scope(llvm, 0, 1);
	fputc('\n', llvm->fp);
	llvm->nr_functions++;
	return DWARF_CB_OK;
}

static int write_profile(const struct flow_binary *binary, FILE *fp)
{
	struct llvm llvm = { .binary = binary, .fp = fp };
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	llvm.bias = flow_binary__bias(binary);
	line_table__read(&llvm.lines, map__dso(binary->map));
	llvm.scope_of_row = must_alloc(calloc(llvm.lines.rows.nr + 1, sizeof(*llvm.scope_of_row)));
	while (!dwarf_get_units(llvm.lines.dwarf, cu, &cu, NULL, NULL, &unit, NULL)) {
		llvm.is_clang = strstr(text_of(&unit, DW_AT_producer) ?: "", "clang");
		if (has_run(&llvm, &unit))
			dwarf_getfuncs(&unit, write_function, &llvm, 0);
	}

	free(llvm.scope_of_row);
	free(llvm.scopes.items);
	free(llvm.samples.items);
	line_table__exit(&llvm.lines);
	if (llvm.nr_functions)
		return 0;

	pr_err("No function of %s that has debugging information has run. Compile it with -g.\n",
	       dso__long_name(map__dso(binary->map)));
	return -ENODATA;
}

int flow_export__llvm(const struct flow_export *export)
{
	return flow_binaries__write_one(export->input, write_profile, export->fp);
}
