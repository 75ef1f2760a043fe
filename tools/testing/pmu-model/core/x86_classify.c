// SPDX-License-Identifier: GPL-2.0
/* Sort x86 instructions by what a PMU cares about. Opcodes: AMD APM volume 3. */
#include "insn.h"

#define PREFIX_LOCK	0xf0
#define PREFIX_REPNE	0xf2
#define PREFIX_REP	0xf3
#define OPCODE_ESCAPE	0x0f
#define VEX_THREE_BYTES	0xc4
#define VEX_TWO_BYTES	0xc5
#define VEX_MAP		0x1f	/* map 1 has the opcodes that follow OPCODE_ESCAPE */
#define FAR_MICROCODED	(INSN_FAR | INSN_MICROCODED)

static bool is_prefix(uint8_t byte, bool long_mode)
{
	switch (byte) {
	case 0x26: case 0x2e: case 0x36: case 0x3e:
	case 0x64 ... 0x67:
	case PREFIX_LOCK: case PREFIX_REPNE: case PREFIX_REP:
		return true;
	case 0x40 ... 0x4f:	/* REX, which in 32-bit code is INC or DEC */
		return long_mode;
	default:
		return false;
	}
}

static uint16_t classify_group5(uint8_t modrm)
{
	switch (modrm >> 3 & 7) {
	case 2:
		return INSN_CALL | INSN_INDIRECT;
	case 4:
		return INSN_JUMP | INSN_INDIRECT;
	case 3: case 5:
		return FAR_MICROCODED;
	default:
		return 0;
	}
}

static uint16_t classify_one_byte(uint8_t opcode, uint8_t modrm, bool rep)
{
	switch (opcode) {
	case 0x70 ... 0x7f:	/* Jcc */
	case 0xe0 ... 0xe3:	/* LOOP, JrCXZ */
		return INSN_CONDITIONAL;
	case 0xe9: case 0xeb:
		return INSN_JUMP;
	case 0xe8:
		return INSN_CALL;
	case 0xc2: case 0xc3:
		return INSN_RETURN;
	case 0x9a: case 0xea:	/* far CALL, JMP */
	case 0xca: case 0xcb:	/* far RET */
		return FAR_MICROCODED;
	case 0xcc: case 0xcd:	/* INT3, INT n */
		return FAR_MICROCODED | INSN_SOFTWARE_INTERRUPT;
	case 0xcf:
		return FAR_MICROCODED | INSN_INTERRUPT_RETURN;
	case 0xff:
		return classify_group5(modrm);
	case 0x86: case 0x87:	/* XCHG with memory locks without a prefix */
		return modrm < 0xc0 ? INSN_LOCKED : 0;
	case 0xf4:
		return INSN_HALT | INSN_MICROCODED;
	case 0xa4 ... 0xa7:	/* MOVS, CMPS */
	case 0xaa ... 0xaf:	/* STOS, LODS, SCAS */
		return INSN_MICROCODED | (rep ? INSN_REP_STRING : 0);
	case 0x07: case 0x17:	/* POP to a segment register, only in 32-bit code */
	case 0x1f:
	case 0x60: case 0x61:	/* PUSHA, POPA, likewise */
	case 0x6c ... 0x6f:	/* INS, OUTS */
	case 0x8e:		/* MOV to a segment register */
	case 0x9c: case 0x9d:	/* PUSHF, POPF */
	case 0xe4 ... 0xe7:	/* IN, OUT */
	case 0xec ... 0xef:
		return INSN_MICROCODED;
	default:
		return 0;
	}
}

static uint16_t classify_two_byte(uint8_t opcode, uint8_t modrm)
{
	switch (opcode) {
	case 0x80 ... 0x8f:	/* Jcc */
		return INSN_CONDITIONAL;
	case 0x05: case 0x07:	/* SYSCALL, SYSRET */
	case 0x34: case 0x35:	/* SYSENTER, SYSEXIT */
		return FAR_MICROCODED;
	case 0x22:		/* MOV to a control register */
		return INSN_MICROCODED | ((modrm >> 3 & 7) == 3 ? INSN_SWITCHES_SPACE : 0);
	case 0x00 ... 0x03:	/* descriptor tables, SWAPGS, RDTSCP */
	case 0x20: case 0x21:	/* the other moves of control and debug registers */
	case 0x23:
	case 0x30 ... 0x33:	/* WRMSR, RDTSC, RDMSR, RDPMC */
	case 0xa2:		/* CPUID */
		return INSN_MICROCODED;
	case 0x2b: case 0xc3:	/* MOVNTPS and its kin, MOVNTI */
	case 0xe7: case 0xf7:	/* MOVNTQ, MOVNTDQ, MASKMOVQ, MASKMOVDQU */
		return INSN_STREAMING;
	default:
		return 0;
	}
}

static uint16_t classify_vex(const uint8_t *bytes, unsigned int length)
{
	unsigned int opcode_at = bytes[0] == VEX_TWO_BYTES ? 2 : 3;

	if (opcode_at >= length || (bytes[0] == VEX_THREE_BYTES && (bytes[1] & VEX_MAP) != 1))
		return 0;
	return classify_two_byte(bytes[opcode_at], 0) & INSN_STREAMING;
}

uint16_t x86_classify(const uint8_t *bytes, unsigned int length, bool long_mode)
{
	uint16_t flags = 0;
	bool rep = false;
	unsigned int i;
	uint8_t next;

	for (i = 0; i < length && is_prefix(bytes[i], long_mode); i++) {
		if (bytes[i] == PREFIX_LOCK)
			flags = INSN_LOCKED;
		rep |= bytes[i] == PREFIX_REP || bytes[i] == PREFIX_REPNE;
	}
	if (i == length)
		return flags;

	next = i + 1 < length ? bytes[i + 1] : 0;
	if (bytes[i] == OPCODE_ESCAPE)
		return flags | classify_two_byte(next, i + 2 < length ? bytes[i + 2] : 0);
	/* In 32-bit code these bytes are LES and LDS, if a memory operand follows. */
	if ((bytes[i] == VEX_TWO_BYTES || bytes[i] == VEX_THREE_BYTES) &&
	    (long_mode || next >= 0xc0))
		return classify_vex(bytes + i, length - i);
	return flags | classify_one_byte(bytes[i], next, rep);
}
