/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All source lines of a binary, by address. It is for those who ask about most of
 * the code, which would take addr2line far too long.
 */
#ifndef __PERF_BINARIES_LINE_TABLE_H
#define __PERF_BINARIES_LINE_TABLE_H

#include <stdbool.h>

#include "util/alloc/array.h"

struct Dwarf;
struct dso;
struct strlist;

/* The addresses are the linker's. A statement without code of its own has an empty range. */
struct line_row {
	u64		start, end;
	const char	*file;		/* equal paths are the same pointer */
	u32		line, discriminator;
	bool		is_statement;
};

/* A zeroed structure is an empty table. */
struct line_table {
	DECLARE_ARRAY(struct line_row, rows);		/* in rising order */
	struct strlist			*files;
	struct Dwarf			*dwarf;
	int				fd;
};

#ifdef HAVE_DWARF_SUPPORT
/* The symbols of @dso must be loaded. Returns false if it has no lines. */
bool line_table__read(struct line_table *table, struct dso *dso);
void line_table__exit(struct line_table *table);

/* The rows stay, for those who need more tables than they can have open files. */
void line_table__close_file(struct line_table *table);
#else
static inline bool line_table__read(struct line_table *table, struct dso *dso __maybe_unused)
{
	*table = (struct line_table){};
	return false;
}

static inline void line_table__exit(struct line_table *table __maybe_unused)
{
}

static inline void line_table__close_file(struct line_table *table __maybe_unused)
{
}
#endif

/* Returns the row that has @addr, or NULL. */
static inline const struct line_row *line_table__find(const struct line_table *table, u64 addr)
{
	size_t next = array__lower_bound(&table->rows, addr + 1);

	return next && addr < table->rows.items[next - 1].end ? &table->rows.items[next - 1] : NULL;
}

#endif /* __PERF_BINARIES_LINE_TABLE_H */
