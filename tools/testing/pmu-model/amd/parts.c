// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "../core/cpu.h"
#include "../core/util.h"
#include "parts.h"

#define LEAF_SIGNATURE		0x00000001
#define LEAF_MAX_EXTENDED	0x80000000
#define LEAF_EXTENDED_FEATURES	0x80000001
#define LEAF_BRAND		0x80000002
#define LEAF_POWER		0x80000007
#define LEAF_IBS		0x8000001b
#define LEAF_TOPOLOGY		0x8000001e
#define LEAF_PERFMON		0x80000022

#define FEATURE_EXTENDED_APIC	PMU_BIT(3)
#define FEATURE_IBS		PMU_BIT(10)
#define FEATURE_CORE_COUNTERS	PMU_BIT(23)
#define FEATURE_HYPERVISOR	PMU_BIT(31)
#define POWER_INVARIANT_TSC	PMU_BIT(8)

#define FAMILY_ZEN		0x17

#define FIRST_FIELDS	(AMD_HAS_RESYNC | AMD_HAS_FORWARD | AMD_HAS_LOAD_BANK)
#define NODE_FIELDS	(AMD_HAS_REMOTE_NODE | AMD_HAS_HIT_STATE)
#define LATER_FIELDS	(AMD_HAS_L2_MISS | AMD_HAS_MICROCODE)

static const struct amd_part parts[] = {
	{
		.name = "fam10h", .brand = "AMD Family 10h", .family = 0x10, .model = 0x04,
		.ibs_features = 0x01f, .quirks = AMD_ERRATUM_420,
		.ibs_fields = FIRST_FIELDS | AMD_HAS_STORE_BANK | NODE_FIELDS | AMD_HAS_L3_SOURCE,
		.nr_counters = 4, .alignment = 16,
	}, {
		.name = "fam14h", .brand = "AMD Family 14h", .family = 0x14, .model = 0x02,
		.ibs_features = 0x0ff,
		.ibs_fields = AMD_HAS_RESYNC | AMD_HAS_FORWARD,
		.nr_counters = 4, .alignment = 16,
	}, {
		.name = "fam15h-m01", .brand = "AMD Family 15h", .family = 0x15, .model = 0x01,
		.ibs_features = 0x0ff, .quirks = AMD_ERRATUM_717 | AMD_ERRATUM_718,
		.ibs_fields = FIRST_FIELDS | NODE_FIELDS | AMD_HAS_L3_SOURCE,
		.nr_counters = 6, .alignment = 16,
	}, {
		.name = "fam15h", .brand = "AMD Family 15h", .family = 0x15, .model = 0x60,
		.ibs_features = 0x7ff,
		.ibs_fields = LATER_FIELDS | NODE_FIELDS,
		.nr_counters = 6, .alignment = 16,
	}, {
		.name = "fam16h", .brand = "AMD Family 16h", .family = 0x16, .model = 0x00,
		.ibs_features = 0x0ff,
		.ibs_fields = AMD_HAS_FORWARD | AMD_HAS_L2_MISS,
		.nr_counters = 4, .alignment = 16,
	}, {
		.name = "zen2", .brand = "AMD Zen 2", .family = 0x17, .model = 0x31,
		.ibs_features = 0x3ff, .quirks = AMD_FETCH_COUNT_STICKS,
		.ibs_fields = LATER_FIELDS | NODE_FIELDS,
		.nr_counters = 6, .alignment = 32,
	}, {
		.name = "zen3", .brand = "AMD Zen 3", .family = 0x19, .model = 0x01,
		.ibs_features = 0x3ff, .quirks = AMD_MILAN_ERRATA,
		.ibs_fields = LATER_FIELDS | AMD_HAS_REMOTE_NODE,
		.nr_counters = 6, .alignment = 32,
	}, {
		.name = "zen4", .brand = "AMD Zen 4", .family = 0x19, .model = 0x11,
		.ibs_features = 0xbff,
		.ibs_fields = LATER_FIELDS | NODE_FIELDS | AMD_HAS_L3_SOURCE,
		.nr_counters = 6, .global_control = true, .alignment = 64,
	}, {
		.name = "zen5", .brand = "AMD Zen 5", .family = 0x1a, .model = 0x02,
		.ibs_features = 0x81bff,
		.ibs_fields = LATER_FIELDS | NODE_FIELDS | AMD_HAS_L3_SOURCE,
		.nr_counters = 6, .global_control = true, .alignment = 64,
	}, {
		.name = "zen6", .brand = "AMD Zen 6", .family = 0x1a, .model = 0x50,
		.ibs_features = 0x9fbff, .quirks = AMD_FETCH_NEEDS_ADDRESS,
		.ibs_fields = LATER_FIELDS | NODE_FIELDS | AMD_HAS_L3_SOURCE,
		.nr_counters = 6, .global_control = true, .alignment = 64,
	},
};

const struct amd_part *amd_part_find(const char *name)
{
	for (unsigned int i = 0; i < PMU_COUNT_OF(parts); i++) {
		if (!strcmp(parts[i].name, name))
			return &parts[i];
	}
	return NULL;
}

static uint32_t signature(const struct amd_part *part)
{
	const unsigned int base_family = 0xf, stepping = 1;

	return (part->family - base_family) << 20 | (part->model >> 4) << 16 |
	       base_family << 8 | (part->model & 0xf) << 4 | stepping;
}

/* Every perf.data holds the brand string, so it says that this is no real processor. */
static void brand(const struct amd_part *part, size_t piece, uint32_t regs[CPUID_REGS])
{
	const size_t piece_size = CPUID_REGS * sizeof(*regs);
	char text[48] = "";

	snprintf(text, sizeof(text), "%s (perf-precise model)", part->brand);
	memcpy(regs, text + piece * piece_size, piece_size);
}

void amd_part_cpuid(const struct amd_part *part, const struct pmu_options *options, uint32_t leaf,
		    uint32_t regs[CPUID_REGS])
{
	bool hide_ibs = options->hide_ibs || options->hypervisor;

	switch (leaf) {
	case LEAF_SIGNATURE:
		regs[CPUID_EAX] = signature(part);
		regs[CPUID_ECX] |= options->hypervisor ? FEATURE_HYPERVISOR : 0;
		break;
	case LEAF_MAX_EXTENDED:
		regs[CPUID_EAX] = part->global_control ? LEAF_PERFMON :
				  part->family >= FAMILY_ZEN ? LEAF_TOPOLOGY : LEAF_IBS;
		break;
	case LEAF_EXTENDED_FEATURES:
		regs[CPUID_EAX] = signature(part);
		regs[CPUID_ECX] |= FEATURE_EXTENDED_APIC | (hide_ibs ? 0 : FEATURE_IBS) |
				   (part->nr_counters > 4 ? FEATURE_CORE_COUNTERS : 0);
		break;
	case LEAF_BRAND ... LEAF_BRAND + 2:
		brand(part, leaf - LEAF_BRAND, regs);
		break;
	case LEAF_POWER:
		regs[CPUID_EDX] |= POWER_INVARIANT_TSC;
		break;
	case LEAF_IBS:
		regs[CPUID_EAX] = hide_ibs ? 0 : part->ibs_features;
		break;
	case LEAF_PERFMON:
		regs[CPUID_EAX] = part->global_control;
		regs[CPUID_EBX] = part->global_control ? part->nr_counters : 0;
		break;
	}
}
