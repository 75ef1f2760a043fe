// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "util/text/escape.h"
#include "excess.h"

/* A node is shown if it has this share of the excess. */
#define MIN_SHARE	0.05

enum { SLOW, TYPICAL, NR_SIDES };

/* What a node has cost with its callees, in one call. */
struct balance {
	double	nr_calls[NR_SIDES];
	double	total[NR_SIDES][FLOW_MAX_COSTS];
};

struct excess {
	const struct flow_calls	*calls;
	enum flow_cost		measure;
	bool			has_typical;
	struct balance		*balances;	/* by the ID of a node */
	FILE			*fp;
};

static void add_side(struct excess *excess, int side, const struct flow_spending *spending)
{
	const struct flow_expense *expense;

	array__for_each(&spending->expenses, expense) {
		excess->balances[expense->node->id].nr_calls[side] +=
			(double)expense->nr_calls / spending->nr_calls;

		for (const struct flow_node *node = expense->node; node; node = node->parent) {
			for (int cost = 0; cost < FLOW_MAX_COSTS; cost++)
				excess->balances[node->id].total[side][cost] +=
					(double)expense->own.of[cost] / spending->nr_calls;
		}
	}
}

static double extra_of(const struct excess *excess, const struct flow_node *node)
{
	const struct balance *balance = &excess->balances[node->id];

	return balance->total[SLOW][excess->measure] - balance->total[TYPICAL][excess->measure];
}

static double own_extra_of(const struct excess *excess, const struct flow_node *node)
{
	double extra = extra_of(excess, node);

	for (node = node->child; node; node = node->sibling)
		extra -= extra_of(excess, node);
	return extra;
}

static double share_of(const struct excess *excess, double extra)
{
	return extra / extra_of(excess, excess->calls->root);
}

static bool comes_before(const struct excess *excess, const struct flow_node *a,
			 const struct flow_node *b)
{
	double difference = extra_of(excess, a) - extra_of(excess, b);

	return difference > 0 || (difference == 0 && a->id < b->id);
}

/* Returns the child with the most excess after @last, which may be NULL, if that is to be shown. */
static const struct flow_node *next_child(const struct excess *excess,
					  const struct flow_node *parent,
					  const struct flow_node *last)
{
	const struct flow_node *best = NULL;

	for (const struct flow_node *node = parent->child; node; node = node->sibling) {
		if ((!last || comes_before(excess, last, node)) &&
		    (!best || comes_before(excess, node, best)))
			best = node;
	}
	return best && share_of(excess, extra_of(excess, best)) >= MIN_SHARE ? best : NULL;
}

static void print_name(const struct excess *excess, const struct flow_node *node)
{
	escape__text(excess->fp, node->function ? node->function->name : excess->calls->name);
}

static void print_path(const struct excess *excess, const struct flow_node *node)
{
	if (node->parent) {
		print_path(excess, node->parent);
		fputs(" > ", excess->fp);
	}
	print_name(excess, node);
}

/* The cause is the deepest node that has most of the excess. */
static void print_cause(const struct excess *excess)
{
	const struct flow_node *node = excess->calls->root, *child;
	bool is_own;
	double extra;

	while ((child = next_child(excess, node, NULL)) &&
	       share_of(excess, extra_of(excess, child)) > 0.5)
		node = child;

	is_own = share_of(excess, own_extra_of(excess, node)) > 0.5;
	extra = is_own ? own_extra_of(excess, node) : extra_of(excess, node);
	if (!is_own && !node->parent) {
		fputs("No single cause has most of that.\n", excess->fp);
		return;
	}

	fprintf(excess->fp, "Cause: %s more in ",
		flow_cost__text(excess->measure, llround(extra)).text);
	print_path(excess, node);
	if (!node->function || !flow_function__is_pseudo(node->function))
		fputs(is_own ? " itself" : " and its callees", excess->fp);
	fputs(".\n", excess->fp);
}

static void print_pair(const struct excess *excess, const double slow, const double typical,
		       enum flow_cost cost)
{
	fprintf(excess->fp, " %10s", flow_cost__text(cost, llround(slow)).text);
	if (excess->has_typical)
		fprintf(excess->fp, " %10s", flow_cost__text(cost, llround(typical)).text);
}

static void print_node(const struct excess *excess, const struct flow_node *node)
{
	const struct balance *balance = &excess->balances[node->id];
	const struct flow_node *child = NULL;

	fprintf(excess->fp, "%6.0f%%", 100 * share_of(excess, extra_of(excess, node)));
	print_pair(excess, balance->total[SLOW][excess->measure],
		   balance->total[TYPICAL][excess->measure], excess->measure);
	print_pair(excess, balance->nr_calls[SLOW], balance->nr_calls[TYPICAL], FLOW_INSNS);
	for (int cost = FLOW_FIRST_EVENT; cost < excess->calls->input->nr_costs; cost++)
		print_pair(excess, balance->total[SLOW][cost], balance->total[TYPICAL][cost], cost);

	fprintf(excess->fp, "  %*s", 2 * (int)node->depth, "");
	print_name(excess, node);
	fputc('\n', excess->fp);
	while ((child = next_child(excess, node, child)))
		print_node(excess, child);
}

static void print_heading(const struct excess *excess, const char *name)
{
	fprintf(excess->fp, " %10.10s", name);
	if (excess->has_typical)
		fprintf(excess->fp, " %10s", "Median");
}

void flow_excess__print(const struct flow_calls *calls, const struct flow_spending *slow,
			const struct flow_spending *typical, FILE *fp)
{
	struct excess excess = {
		.calls = calls,
		.measure = flow_calls__measure(calls),
		.balances = must_alloc(calloc(calls->tree.nr_nodes, sizeof(*excess.balances))),
		.has_typical = typical,
		.fp = fp,
	};

	add_side(&excess, SLOW, slow);
	if (typical)
		add_side(&excess, TYPICAL, typical);

	if (extra_of(&excess, calls->root) > 0) {
		if (typical)
			print_cause(&excess);

		fprintf(fp, "%7s", typical ? "Excess" : "Share");
		print_heading(&excess, excess.measure == FLOW_TIME ? "Time" : "Insns");
		print_heading(&excess, "Calls");
		for (int cost = FLOW_FIRST_EVENT; cost < calls->input->nr_costs; cost++)
			print_heading(&excess, calls->input->cost_names[cost]);
		fputc('\n', fp);
		print_node(&excess, calls->root);
	}
	free(excess.balances);
}
