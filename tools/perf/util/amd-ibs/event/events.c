// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <linux/ctype.h>
#include <linux/perf_event.h>

#include "events.h"
#include "util/levenshtein.h"
#include "util/strbuf.h"
#include "../../../../arch/x86/include/asm/amd-ibs-events.h"

#define MAX_SUGGESTIONS	4

static const char * const unit_names[IBS_NR_UNITS] = {
	[IBS_UNIT_FETCH] = "ibs_fetch",
	[IBS_UNIT_OP] = "ibs_op",
};

static const struct {
	enum ibs_unit unit;
	const char *uprof, *name;
} synonyms[] = {
	{ IBS_UNIT_FETCH,	"IBS_FETCH",		"ALL" },
	{ IBS_UNIT_FETCH,	"IBS_FETCH_COMPLETED",	"COMPLETED" },
	{ IBS_UNIT_FETCH,	"IBS_FETCH_ABORTED",	"ABORTED" },
	{ IBS_UNIT_OP,		"IBS_ALL_OPS",		"ALL" },
	{ IBS_UNIT_OP,		"IBS_BR",		"BRANCH_RETIRED" },
	{ IBS_UNIT_OP,		"IBS_BR_MISP",		"MISPREDICTED_BRANCH" },
	{ IBS_UNIT_OP,		"IBS_TAKEN_BR",		"TAKEN_BRANCH" },
	{ IBS_UNIT_OP,		"IBS_TAKEN_BR_MISP",	"MISPREDICTED_BRANCH_TAKEN" },
	{ IBS_UNIT_OP,		"IBS_RET",		"RETURNS" },
	{ IBS_UNIT_OP,		"IBS_RET_MISP",		"MISPREDICTED_RETURNS" },
	{ IBS_UNIT_OP,		"IBS_LOAD_STORE",	"ALL_LOAD_STORE" },
	{ IBS_UNIT_OP,		"IBS_LOAD",		"LOAD" },
	{ IBS_UNIT_OP,		"IBS_STORE",		"STORE" },
	{ IBS_UNIT_OP,		"IBS_L1_DC_HIT",	"DATA_HITS" },
	{ IBS_UNIT_OP,		"IBS_L1_DC_MISS",	"DATA_CACHE_MISS" },
	{ IBS_UNIT_OP,		"IBS_L1_DTLB_HIT",	"L1_DTLB_HITS" },
	{ IBS_UNIT_OP,		"IBS_DTLB_L1M_L2H",	"L1_DTLB_MISS_L2_DTLB_HIT" },
	{ IBS_UNIT_OP,		"IBS_DTLB_L1M_L2M",	"L1_L2_DTLB_MISS" },
	{ IBS_UNIT_OP,		"IBS_LOCKED_OP",	"LOCKED" },
	{ IBS_UNIT_OP,		"IBS_UC_MEM_ACCESS",	"DCUC_MEM_ACC" },
	{ IBS_UNIT_OP,		"IBS_WC_MEM_ACCESS",	"DCWC_MEM_ACC" },
	{ IBS_UNIT_OP,		"IBS_MISALIGN_ACCESS",	"MISALIGNED_DATA_ACC" },
	{ IBS_UNIT_OP,		"IBS_MAB_HIT",		"MAB_HIT" },
};

static const struct {
	u32 trait;
	const char *if_missing, *if_present;
} reasons[] = {
	{ IBS_CPU_ZEN, "needs a Zen processor", "exists only before Zen" },
	{ IBS_CPU_ZEN4, "needs Zen 4 or later", NULL },
	{ IBS_CPU_FAM14H, NULL, "does not exist on family 14h" },
	{ IBS_CPU_FAM15H_16H, "needs family 15h or later", NULL },
	{ IBS_CPU_RESYNC, "exists only up to family 15h model Fh", NULL },
	{ IBS_CPU_FORWARD, "exists only up to family 15h model Fh, and on family 16h", NULL },
	{ IBS_CPU_LOAD_BANK, "exists only on families 10h and 12h, and 15h models 0-Fh", NULL },
	{ IBS_CPU_STORE_BANK, "exists only on families 10h and 12h", NULL },
	{ IBS_CPU_NO_L2_MISS, NULL, "needs family 15h model 30h or later" },
	{ IBS_CPU_NO_MICROCODE, NULL, "needs Zen, or family 15h model 60h or later" },
	{ IBS_CPU_NO_L3_SOURCE, NULL, "needs Zen 4 or later, family 10h, or 15h models 0-Fh" },
	{ IBS_CPU_NO_REMOTE, NULL, "needs a processor that reports remote nodes" },
	{ IBS_CPU_STALE_L2_TLB, NULL, "needs a kernel that works around erratum 718" },
	{ IBS_CPU_MILAN, NULL, "cannot be trusted on family 19h models 0-Fh (erratum 1238)" },
	{ IBS_CPU_NO_HIT_STATE, NULL, "needs a processor that reports the cache line's state" },
	{ IBS_CPU_FUSE, "needs a processor that reports fused branches", NULL },
	{ IBS_CPU_STREAMING, "needs Zen 6 or later", NULL },
	{ IBS_CPU_PAGE_SIZE, "needs Zen 5 or later", NULL },
};

const char *amd_ibs__unit_name(enum ibs_unit unit)
{
	return unit_names[unit];
}

int amd_ibs__find_unit(const char *name)
{
	for (int unit = 0; unit < IBS_NR_UNITS; unit++) {
		if (!strcasecmp(name, unit_names[unit]))
			return unit;
	}
	return -1;
}

const struct ibs_pseudo_event *amd_ibs__event(enum ibs_unit unit, unsigned int nr)
{
	return ibs_pseudo_event(unit, nr);
}

int amd_ibs__find_event(enum ibs_unit unit, const char *name)
{
	const struct ibs_pseudo_event *event;

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		if (synonyms[i].unit == unit && !strcasecmp(name, synonyms[i].uprof))
			name = synonyms[i].name;
	}
	for (int nr = 0; (event = ibs_pseudo_event(unit, nr)); nr++) {
		if (!strcasecmp(name, event->name))
			return nr;
	}
	return -1;
}

u32 amd_ibs__traits(unsigned int family, unsigned int model, u32 caps, bool kernel_clears_tlb_bits)
{
	u32 traits = ibs_cpu_traits(family, model, caps);

	if (traits & IBS_CPU_ERRATUM_718 && !kernel_clears_tlb_bits)
		traits |= IBS_CPU_STALE_L2_TLB;
	return traits;
}

const char *amd_ibs__why_absent(const struct ibs_pseudo_event *event, u32 traits)
{
	const struct ibs_rule *rule = &event->rules[event->nr_rules - 1];

	/* The last rule that can match is the general one, and the others are special cases. */
	if (rule->uncountable)
		rule--;

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (rule->needs & ~traits & reasons[i].trait)
			return reasons[i].if_missing;
		if (rule->lacks & traits & reasons[i].trait)
			return reasons[i].if_present;
	}
	return "does not exist on this processor";
}

/* The edit distance, except that a name which contains all of @typed counts as 0 or 1. */
static int distance(const char *typed, const char *name)
{
	if (strstr(name, typed))
		return strlen(name) - strlen(typed) > 3;
	return levenshtein(typed, name, 1, 1, 1, 1);
}

static int suggest_nearest(struct strbuf *text, const struct ibs_ruleset *ruleset,
			   enum ibs_unit unit, const char *typed)
{
	int distances[IBS_MAX_PSEUDO_EVENTS], least = INT_MAX, shown = 0, err = 0;

	for (int nr = 0; nr < IBS_MAX_PSEUDO_EVENTS; nr++) {
		distances[nr] = ibs_can_count(ruleset, nr) ?
				distance(typed, ibs_pseudo_event(unit, nr)->name) : INT_MAX;
		least = min(least, distances[nr]);
	}
	for (int wanted = least; wanted <= least + 1; wanted++) {
		for (int nr = 0; nr < IBS_MAX_PSEUDO_EVENTS && shown < MAX_SUGGESTIONS; nr++) {
			if (distances[nr] == wanted)
				err |= strbuf_addf(text, "%s%s", shown++ ? ", " : "Did you mean ",
						   ibs_pseudo_event(unit, nr)->name);
		}
	}
	return err | strbuf_addf(text, "? 'perf list %s' shows all.", unit_names[unit]);
}

char *amd_ibs__suggest_events(const struct ibs_ruleset *ruleset, enum ibs_unit unit,
			      const char *name)
{
	enum ibs_unit other = unit == IBS_UNIT_OP ? IBS_UNIT_FETCH : IBS_UNIT_OP;
	struct strbuf text = STRBUF_INIT;
	char typed[64];
	int err;

	snprintf(typed, sizeof(typed), "%s", name);
	for (char *c = typed; *c; c++)
		*c = *c == '-' ? '_' : toupper(*c);

	if (amd_ibs__find_event(other, typed) >= 0)
		err = strbuf_addf(&text, "Did you mean %s:%s?", unit_names[other], typed);
	else
		err = suggest_nearest(&text, ruleset, unit, typed);
	if (err)
		strbuf_release(&text);
	return strbuf_detach(&text, NULL);
}

void amd_ibs__init_ruleset(struct ibs_ruleset *ruleset, enum ibs_unit unit, u32 traits)
{
	ibs_ruleset_init(ruleset, unit, traits);
}

bool amd_ibs__selects(const struct perf_event_attr *attr, unsigned int nr)
{
	__u64 config1 = 0, config2 = 0;

	ibs_select_event(nr, &config1, &config2);
	return attr->config1 & config1 || attr->config2 & config2;
}

u64 amd_ibs__raw_reg(const void *regs, enum ibs_filter_reg reg)
{
	u64 value;

	memcpy(&value, (const u64 *)regs + reg, sizeof(value));
	return value;
}

static u64 read_raw(void *regs, enum ibs_filter_reg reg)
{
	return amd_ibs__raw_reg(regs, reg);
}

bool amd_ibs__matches(const struct ibs_ruleset *ruleset, u64 config1, u64 config2,
		      const void *regs)
{
	return ibs_filter_matches(ruleset, config1, config2, read_raw, (void *)regs);
}
