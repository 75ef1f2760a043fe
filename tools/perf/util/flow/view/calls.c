// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>
#include <linux/bitops.h>

#include "util/text/escape.h"
#include "calls.h"
#include "excess.h"

#define BAR_WIDTH	40
#define MAX_LISTED	5

struct values {
	u64	*items;		/* in rising order */
	size_t	nr, allocated;
};

static int compare_values(const void *left, const void *right)
{
	return compare_u64(*(const u64 *)left, *(const u64 *)right);
}

static struct values values_of(const struct flow_calls *calls, enum flow_cost cost)
{
	const struct flow_call *call;
	struct values values = {};

	array__for_each(&calls->all, call) {
		if (flow_call__is_whole(call))
			*array__add(&values) = flow_calls__cost(calls, call, cost);
	}
	array__sort(&values, compare_values);
	return values;
}

/* By the nearest rank, so that it is the value of a real call. */
static u64 percentile(const struct values *values, unsigned int per_mille)
{
	return values->items[(DIV_ROUND_UP(values->nr * per_mille, 1000) ?: 1) - 1];
}

/* Also fills in the median of each cost. */
static void print_percentiles(const struct flow_calls *calls, struct flow_costs *medians, FILE *fp)
{
	static const struct {
		const char	*name;
		unsigned int	per_mille;
	} ranks[] = {
		{ "Least", 0 }, { "Median", 500 }, { "90%", 900 }, { "99%", 990 },
		{ "99.9%", 999 }, { "Most", 1000 },
	};

	fputc('\n', fp);
	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++)
		fprintf(fp, "%11s", ranks[i].name);
	fputc('\n', fp);

	for (int cost = 0; cost < FLOW_MAX_COSTS; cost++) {
		struct values values;

		if (!flow_input__has_cost(calls->input, cost))
			continue;

		values = values_of(calls, cost);
		medians->of[cost] = percentile(&values, 500);
		for (size_t i = 0; i < ARRAY_SIZE(ranks); i++)
			fprintf(fp, " %10s",
				flow_cost__text(cost,
						percentile(&values, ranks[i].per_mille)).text);
		fprintf(fp, "  %s\n", calls->input->cost_names[cost]);
		free(values.items);
	}
}

/* The bounds are 0, 1, 2, 5, 10, 20 and so on. */
static u64 next_bound(u64 bound)
{
	u64 decade = 1;

	while (bound / decade >= 10)
		decade *= 10;
	if (bound > ~0ULL / 3)
		return ~0ULL;
	return bound / decade == 2 ? 5 * decade : 2 * bound ?: 1;
}

static size_t count_between(const struct values *values, u64 low, u64 high)
{
	return array__lower_bound(values, high) - array__lower_bound(values, low);
}

static void print_histogram(const struct flow_calls *calls, FILE *fp)
{
	enum flow_cost cost = flow_calls__measure(calls);
	struct values values = values_of(calls, cost);
	u64 first = 0, last = percentile(&values, 1000);
	size_t most = 1;

	while (next_bound(first) <= percentile(&values, 0) && first != ~0ULL)
		first = next_bound(first);
	for (u64 low = first; low <= last && low != ~0ULL; low = next_bound(low))
		most = max(most, count_between(&values, low, next_bound(low)));

	fputc('\n', fp);
	for (u64 low = first; low <= last && low != ~0ULL; low = next_bound(low)) {
		size_t nr = count_between(&values, low, next_bound(low));

		fprintf(fp, " %10s to %-10s %10zu%s", flow_cost__text(cost, low).text,
			flow_cost__text(cost, next_bound(low)).text, nr, nr ? "  " : "");
		for (size_t i = DIV_ROUND_UP(nr * BAR_WIDTH, most); i; i--)
			fputc('#', fp);
		fputc('\n', fp);
	}
	free(values.items);
}

static const char *status_of(const struct flow_call *call)
{
	if (call->flags & FLOW_FRAME_GAP)
		return "gap";
	return call->flags & FLOW_FRAME_UNFINISHED ? "unfinished" : "whole";
}

/* Returns the number of whole calls. */
static size_t print_counts(const struct flow_calls *calls, FILE *fp)
{
	size_t nr_whole = 0, nr_gaps = 0;
	const struct flow_call *call;

	array__for_each(&calls->all, call) {
		nr_whole += flow_call__is_whole(call);
		nr_gaps += !!(call->flags & FLOW_FRAME_GAP);
	}

	fprintf(fp, "%zu %s of ", calls->all.nr, calls->all.nr == 1 ? "call" : "calls");
	escape__text(fp, calls->name);
	fputs(".\n", fp);
	if (nr_gaps)
		fprintf(fp, "Left out below: %zu that a gap touches.\n", nr_gaps);
	if (nr_whole + nr_gaps < calls->all.nr)
		fprintf(fp, "Left out below: %zu that had not returned when the trace ended.\n",
			calls->all.nr - nr_whole - nr_gaps);
	return nr_whole;
}

static size_t number_of(const struct flow_calls *calls, const struct flow_call *call)
{
	size_t i = array__lower_bound(&calls->all, call->start);

	while (calls->all.items[i].nr != call->nr)
		i++;
	return i + 1;
}

static void print_heading(const struct flow_calls *calls, const struct flow_call *call, FILE *fp)
{
	enum flow_cost cost = flow_calls__measure(calls);

	fprintf(fp, "Call %zu, in thread %d", number_of(calls, call), call->tid);
	if (cost == FLOW_TIME)
		fprintf(fp, " at %s", quantity__timestamp(call->start).text);
	fprintf(fp, ", took %s%s%s", flow_call__is_whole(call) ? "" : "at least ",
		flow_cost__text(cost, flow_calls__length(calls, call)).text,
		cost == FLOW_TIME ? "" : " instructions");
}

static void print_slow_call(const struct flow_calls *calls, const struct flow_slow_call *slow,
			    const struct flow_costs *medians, FILE *fp)
{
	enum flow_cost measure = flow_calls__measure(calls);
	const struct flow_call *call = &slow->call;
	u64 length = flow_calls__length(calls, call), median = medians->of[measure];

	fputc('\n', fp);
	print_heading(calls, call, fp);
	if (length > median)
		fprintf(fp, ", which is %s more than the median",
			flow_cost__text(measure, length - median).text);
	fputs(".\n", fp);

	for (int cost = 0; cost < calls->input->nr_costs; cost++) {
		if (cost != FLOW_TIME && cost != (int)measure)
			fprintf(fp, "This call had %" PRIu64 " %s, the median has %" PRIu64 ".\n",
				flow_calls__cost(calls, call, cost), calls->input->cost_names[cost],
				medians->of[cost]);
	}
	flow_excess__print(calls, &slow->spending,
			   length > median ? flow_calls__typical(calls, median) : NULL, fp);
	if (measure == FLOW_TIME)
		fprintf(fp, "To see only this call in any view: --tid %d --time %s,%s\n", call->tid,
			quantity__timestamp(call->start).text,
			quantity__timestamp(call->start + call->duration).text);
}

static void print_text(const struct flow_calls *calls, FILE *fp)
{
	const struct flow_slow_call *slow;
	struct flow_costs medians = {};

	if (!print_counts(calls, fp)) {
		for (size_t i = 0; i < calls->all.nr && i < MAX_LISTED; i++) {
			print_heading(calls, &calls->all.items[i], fp);
			fprintf(fp, " (%s).\n", status_of(&calls->all.items[i]));
		}
		return;
	}

	print_percentiles(calls, &medians, fp);
	print_histogram(calls, fp);
	array__for_each(&calls->slowest, slow) {
		/* A call that is no slower than the median has nothing to explain. */
		if (slow == calls->slowest.items ||
		    flow_calls__length(calls, &slow->call) > medians.of[flow_calls__measure(calls)])
			print_slow_call(calls, slow, &medians, fp);
	}
}

static void write_rows(const struct flow_calls *calls, struct table_writer *writer)
{
	static const char * const columns[] = {
		"tid", "start_ns", "duration_ns", "instructions", "status", NULL
	};
	const struct flow_input *input = calls->input;
	const struct flow_call *call;

	table_writer__columns(writer, columns);
	for (int cost = FLOW_FIRST_EVENT; cost < input->nr_costs; cost++)
		table_writer__column(writer, input->cost_names[cost]);

	array__for_each(&calls->all, call) {
		table_writer__optional(writer, call->tid != -1, call->tid);
		table_writer__optional(writer, flow_input__has_times(input), call->start);
		table_writer__optional(writer, flow_input__has_times(input), call->duration);
		table_writer__integer(writer, call->nr_insns);
		table_writer__string(writer, status_of(call));
		for (int cost = FLOW_FIRST_EVENT; cost < input->nr_costs; cost++)
			table_writer__integer(writer, flow_calls__cost(calls, call, cost));
	}
	table_writer__finish(writer);
}

void flow_calls__print(const struct flow_calls *calls, struct table_writer *writer)
{
	if (writer->format == TABLE_TEXT)
		print_text(calls, writer->fp);
	else
		write_rows(calls, writer);
}
