// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "hidden-phys.h"
#include "util/debug.h"

/* The hardware clears the bit now and then, but not in this many samples from the start. */
#define ENOUGH_SAMPLES	32

bool amd_ibs_phys_watch__finds_hidden(struct amd_ibs_phys_watch *watch,
				      const struct ibs_ruleset *ruleset, const void *regs)
{
	bool op = ruleset->unit == IBS_UNIT_OP;
	u64 value = amd_ibs__raw_reg(regs, op ? IBS_REG_DATA3 : IBS_REG_CTL);

	/* Before Zen 5, no event of the op unit depends on the bit. */
	if ((op && !(ruleset->traits & IBS_CPU_PAGE_SIZE)) || READ_ONCE(watch->has_seen_bit))
		return false;

	if (value & (op ? IBS_DATA3_PHYS_VALID : IBS_FETCH_PHYS_VALID)) {
		WRITE_ONCE(watch->has_seen_bit, true);
		return false;
	}
	return value & (op ? IBS_DATA3_LIN_VALID : IBS_FETCH_COMPLETED) &&
	       __atomic_add_fetch(&watch->nr_lacking, 1, __ATOMIC_RELAXED) == ENOUGH_SAMPLES;
}

bool amd_ibs__event_needs_phys(const struct ibs_ruleset *ruleset, unsigned int nr)
{
	const struct ibs_rule *rule = ruleset->rules[nr];
	u64 tested = rule ? rule->set | rule->clear | rule->any : 0;

	if (ruleset->unit == IBS_UNIT_FETCH)
		return tested & IBS_FETCH_PHYS_VALID;
	return tested & IBS_DATA3_PHYS_VALID && rule->reg == IBS_REG_DATA3;
}

bool amd_ibs__filter_needs_phys(const struct ibs_ruleset *ruleset,
				const struct perf_event_attr *attr)
{
	for (unsigned int nr = 0; nr < IBS_MAX_PSEUDO_EVENTS; nr++) {
		if (amd_ibs__selects(attr, nr) && amd_ibs__event_needs_phys(ruleset, nr))
			return true;
	}
	return ruleset->unit == IBS_UNIT_FETCH && attr->config1 & IBS_CONFIG1_FETCHLAT &&
	       !ibs_has_fetch_status(ruleset->traits, 0);
}

void amd_ibs__warn_hidden_phys(const char *what)
{
	static bool explained;

	pr_warning("No true result for %s: the samples lack the valid bit of the physical address.\n",
		   what);
	if (!explained)
		pr_warning("Linux 6.14 to early 7.0 clear that bit for normal users. Update the kernel, or\n"
			   "record as root, with CAP_PERFMON or with kernel.perf_event_paranoid=1.\n");
	explained = true;
}
