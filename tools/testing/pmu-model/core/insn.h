/* SPDX-License-Identifier: GPL-2.0 */
/* What the emulator tells the model about one instruction. */
#ifndef PMU_MODEL_INSN_H
#define PMU_MODEL_INSN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum pmu_insn_flags {
	INSN_CONDITIONAL	= 1 << 0,
	INSN_JUMP		= 1 << 1,
	INSN_CALL		= 1 << 2,
	INSN_RETURN		= 1 << 3,
	INSN_FAR		= 1 << 4,	/* may change privilege */
	INSN_INDIRECT		= 1 << 5,
	INSN_LOCKED		= 1 << 6,
	INSN_MICROCODED		= 1 << 7,
	INSN_HALT		= 1 << 8,
	INSN_INTERRUPT_RETURN	= 1 << 9,
	INSN_SOFTWARE_INTERRUPT	= 1 << 10,
	INSN_SWITCHES_SPACE	= 1 << 11,	/* loads the root of the page tables */
	INSN_REP_STRING		= 1 << 12,	/* MOVS, CMPS, STOS, LODS or SCAS with REP */
	INSN_STREAMING		= 1 << 13,	/* a non-temporal store */

	INSN_BRANCH = INSN_CONDITIONAL | INSN_JUMP | INSN_CALL | INSN_RETURN | INSN_FAR,
};

enum pmu_access_flags {
	ACCESS_LOAD	= 1 << 0,
	ACCESS_STORE	= 1 << 1,
	ACCESS_PREFETCH	= 1 << 2,
	ACCESS_UNCACHED	= 1 << 3,
};

struct pmu_address {
	uint64_t virt;
	uint64_t phys;
	uint8_t page_shift;
};

struct pmu_access {
	struct pmu_address addr;
	uint8_t size;
	uint8_t flags;
};

/* Only instructions that save state, such as XSAVE, make more. The model ignores the rest. */
#define INSN_MAX_ACCESSES	8

struct pmu_insn {
	struct pmu_address pc;
	uint64_t next_pc;		/* known once it retires */
	uint16_t flags;
	uint8_t length;
	bool user;
	bool later_iteration;		/* of a REP string instruction */
	unsigned int nr_accesses;
	struct pmu_access accesses[INSN_MAX_ACCESSES];
};

/*
 * The emulator reports each iteration of a REP instruction as an instruction.
 * This is true of all iterations but the last, with which the instruction retires.
 */
static inline bool pmu_insn_repeats(const struct pmu_insn *insn)
{
	return insn->next_pc == insn->pc.virt && !(insn->flags & INSN_BRANCH);
}

/* The pmu_insn_flags of the x86 instruction in @bytes. */
uint16_t x86_classify(const uint8_t *bytes, unsigned int length, bool long_mode);

#endif
