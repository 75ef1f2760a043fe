/* SPDX-License-Identifier: GPL-2.0 */
/* Opens and reads the traced code for all who have no blocks. It is for the main thread. */
#ifndef __PERF_CS_ETM_MEMORY_H
#define __PERF_CS_ETM_MEMORY_H

#include "util/auxtrace/view.h"
#include "shared.h"

/* Code in one version. A guest's has no mapping, as only the session knows it. */
struct cs_etm_code {
	const struct itrace_mapping	*mapping;
	u32				version;
};

static inline struct cs_etm_code cs_etm_code__of(const struct itrace_view *view,
						 const struct itrace_mapping *mapping)
{
	return (struct cs_etm_code){
		mapping, mapping->region ? itrace_view__version(view, mapping->region) : 0
	};
}

/* Any thread may ask these two. The second is false until the file is known to be missing. */
static inline bool cs_etm_memory__is_open(const struct itrace_mapping *mapping)
{
	return mapping->region && itrace_file__state(mapping->region->file) == ITRACE_FILE_OPEN;
}

static inline bool cs_etm_memory__is_missing(const struct itrace_mapping *mapping)
{
	return !mapping->region || itrace_file__state(mapping->region->file) == ITRACE_FILE_MISSING;
}

/* Returns the mapping at @addr, whose file is then open or missing. */
const struct itrace_mapping *cs_etm_memory__open(struct cs_etm_shared *shared,
						 struct itrace_view *view, u64 addr);

/* Returns how many of the @size bytes could be read. A page of zeros has no code. */
size_t cs_etm_memory__read(struct cs_etm_shared *shared, struct cs_etm_code code, u64 addr,
			   void *buf, size_t size);

/* Returns true if @addr is the entry point of the 64-bit ELF file that @mapping is of. */
bool cs_etm_memory__is_entry(const struct itrace_mapping *mapping, u64 addr);

/* Notes for the summary that the trace went to @addr in @mapping, and found no code. */
void cs_etm_memory__report(struct cs_etm_shared *shared, const struct itrace_mapping *mapping,
			   u64 addr);

#endif /* __PERF_CS_ETM_MEMORY_H */
