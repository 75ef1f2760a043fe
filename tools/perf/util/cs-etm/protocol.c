// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/coresight-pmu.h>

#include "protocol.h"

#define IDR0_CYCLE_COUNTS	BIT(7)
#define IDR0_TIMESTAMP_MARKERS	BIT(23)
#define IDR0_NO_COMMITS		BIT(29)
#define IDR2_WAITS_ARE_TRACED	BIT(31)
#define CONFIGR_RETURN_STACK	BIT(12)
/* Tracing of loads and stores and of conditional instructions, Q elements and data trace */
#define CONFIGR_UNSUPPORTED	(GENMASK(2, 1) | GENMASK(10, 8) | GENMASK(14, 13) | GENMASK(17, 16))
#define ETMIDR_IS_PTM		GENMASK(9, 8)
#define TS_SOURCE_VIRTUAL	1

static bool is_v3(const u64 *metadata)
{
	return metadata[CS_ETM_MAGIC] == __perf_cs_etmv3_magic;
}

/* ETE's registers begin with those of ETMv4. */
static bool is_ete(const u64 *metadata)
{
	return metadata[CS_ETM_MAGIC] == __perf_cs_ete_magic;
}

const char *cs_etm_protocol__configure(const u64 *metadata, struct etm_config *config)
{
	u32 idr0 = metadata[CS_ETMV4_TRCIDR0], idr2 = metadata[CS_ETMV4_TRCIDR2];
	u32 devarch = metadata[CS_ETE_TRCDEVARCH];
	u8 vmid_size = idr2 >> 10 & 0x1f;
	u8 version = is_ete(metadata) ? (devarch >> 8 & 0xf0) | (devarch >> 16 & 0xf) :
					metadata[CS_ETMV4_TRCIDR1] >> 4 & 0xff;

	*config = (struct etm_config){};
	if (is_v3(metadata) || version >> 4 != 4 + is_ete(metadata))
		return "a trace unit is neither ETMv4 nor ETE";
	if ((u32)metadata[CS_ETMV4_TRCIDR8])
		return "the trace is speculative";
	if (metadata[CS_ETMV4_TRCCONFIGR] & CONFIGR_UNSUPPORTED)
		return "the trace has Q elements, conditions or data";

	config->version = version;
	config->context_id_size = (idr2 >> 5 & 0x1f) == 4 ? 4 : 0;
	if (vmid_size == 1 || (version > 0x40 && (vmid_size == 2 || vmid_size == 4)))
		config->vmid_size = vmid_size;
	config->plain_cycle_counts = idr0 & IDR0_CYCLE_COUNTS && idr0 & IDR0_NO_COMMITS;
	config->timestamp_markers = version >= 0x46 && version != 0x50 &&
				    idr0 & IDR0_TIMESTAMP_MARKERS;
	config->traces_waits = version >= 0x43 && idr2 & IDR2_WAITS_ARE_TRACED;
	config->has_return_stack = metadata[CS_ETMV4_TRCCONFIGR] & CONFIGR_RETURN_STACK;
	return config->has_return_stack ? "the trace has a return stack" : NULL;
}

const char *cs_etm_protocol__add_decoder(const u64 *metadata, dcd_tree_handle_t tree, u8 id,
					 int flags)
{
	const ocsd_etmv3_cfg v3 = {
		.reg_ctrl = metadata[CS_ETM_ETMCR], .reg_trc_id = id,
		.arch_ver = ARCH_V7, .core_prof = profile_CortexA,
	};
	/* From ETMv4.4 on, the CPU may have pointer authentication. */
	const ocsd_etmv4_cfg v4 = {
		.reg_configr = metadata[CS_ETMV4_TRCCONFIGR], .reg_traceidr = id,
		.reg_idr0 = metadata[CS_ETMV4_TRCIDR0], .reg_idr1 = metadata[CS_ETMV4_TRCIDR1],
		.reg_idr2 = metadata[CS_ETMV4_TRCIDR2], .reg_idr8 = metadata[CS_ETMV4_TRCIDR8],
		.core_prof = profile_CortexA,
		.arch_ver = (metadata[CS_ETMV4_TRCIDR1] >> 4 & 0xf) >= 4 ? ARCH_AA64 : ARCH_V8,
	};
	const ocsd_ete_cfg ete = {
		.reg_configr = v4.reg_configr, .reg_traceidr = id, .reg_idr0 = v4.reg_idr0,
		.reg_idr1 = v4.reg_idr1, .reg_idr2 = v4.reg_idr2, .reg_idr8 = v4.reg_idr8,
		.reg_devarch = metadata[CS_ETE_TRCDEVARCH],
		.core_prof = profile_CortexA, .arch_ver = ARCH_AA64,
	};
	const char *name = OCSD_BUILTIN_DCD_ETMV4I;
	const void *config = &v4;

	if (is_ete(metadata)) {
		name = OCSD_BUILTIN_DCD_ETE;
		config = &ete;
	} else if (is_v3(metadata)) {
		name = ~metadata[CS_ETM_ETMIDR] & ETMIDR_IS_PTM ? OCSD_BUILTIN_DCD_ETMV3 :
								  OCSD_BUILTIN_DCD_PTM;
		config = &v3;
	}
	if (ocsd_dt_create_decoder(tree, name, flags, config, &id) ||
	    (flags == OCSD_CREATE_FLG_PACKET_PROC && ocsd_dt_set_pkt_protocol_printer(tree, id, 0)))
		return NULL;
	return name;
}

static const u8 v3_exceptions[] = {
	[CS_ETMV3_EXC_SVC]		= CS_ETM_EXCEPTION_SYSCALL,
	[CS_ETMV3_EXC_DEBUG_HALT]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV3_EXC_ASYNC_DATA_ABORT]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV3_EXC_PE_RESET]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV3_EXC_IRQ]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV3_EXC_FIQ]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV3_EXC_SMC]		= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_HYP]		= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_JAZELLE_THUMBEE]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_UNDEFINED_INSTR]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_PREFETCH_ABORT]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_DATA_FAULT]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV3_EXC_GENERIC]		= CS_ETM_EXCEPTION_FAULT,
};

/* ETE numbers its exceptions in the same way. */
static const u8 v4_exceptions[] = {
	[CS_ETMV4_EXC_CALL]		= CS_ETM_EXCEPTION_CALL,
	[CS_ETMV4_EXC_RESET]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_DEBUG_HALT]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_SYSTEM_ERROR]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_INST_DEBUG]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_DATA_DEBUG]	= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_IRQ]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_FIQ]		= CS_ETM_EXCEPTION_INTERRUPT,
	[CS_ETMV4_EXC_TRAP]		= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV4_EXC_ALIGNMENT]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV4_EXC_INST_FAULT]	= CS_ETM_EXCEPTION_FAULT,
	[CS_ETMV4_EXC_DATA_FAULT]	= CS_ETM_EXCEPTION_FAULT,
	/* The implementation defines these. */
	[CS_ETMV4_EXC_FIQ + 1 ... CS_ETMV4_EXC_END] = CS_ETM_EXCEPTION_FAULT,
};

enum cs_etm_exception cs_etm_protocol__exception(const u64 *metadata, u32 number)
{
	if (is_v3(metadata))
		return number < sizeof(v3_exceptions) ? v3_exceptions[number] :
							CS_ETM_EXCEPTION_OTHER;
	return number < sizeof(v4_exceptions) ? v4_exceptions[number] : CS_ETM_EXCEPTION_OTHER;
}

/* A kernel at EL2 has the thread in CONTEXTIDR_EL2, which the trace calls the VMID. */
enum cs_etm_pid_fmt cs_etm_protocol__pid_format(const u64 *metadata)
{
	u64 configr = metadata[CS_ETMV4_TRCCONFIGR];

	if (is_v3(metadata))
		return metadata[CS_ETM_ETMCR] & BIT(ETM_OPT_CTXTID) ? CS_ETM_PIDFMT_CTXTID :
								      CS_ETM_PIDFMT_NONE;
	if (configr & (BIT(ETM4_CFG_BIT_VMID) | BIT(ETM4_CFG_BIT_VMID_OPT)))
		return CS_ETM_PIDFMT_CTXTID2;
	return configr & BIT(ETM4_CFG_BIT_CTXTID) ? CS_ETM_PIDFMT_CTXTID : CS_ETM_PIDFMT_NONE;
}

bool cs_etm_protocol__has_kernel_time(const u64 *metadata)
{
	int index = is_ete(metadata) ? (int)CS_ETE_TS_SOURCE : (int)CS_ETMV4_TS_SOURCE;

	return !is_v3(metadata) && metadata[index] == TS_SOURCE_VIRTUAL;
}
