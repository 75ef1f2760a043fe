/* SPDX-License-Identifier: GPL-2.0 */
/* A browser whose lines are those of a command's plain text, drawn as they are needed. */
#ifndef __PERF_UI_BROWSERS_TABLE_H
#define __PERF_UI_BROWSERS_TABLE_H

#include <stdbool.h>
#include <stdio.h>

#include "../browser.h"

/* A table on the screen: a fixed head that ends with the headings, and entries that scroll. */
struct table {
	struct ui_browser b;
	void (*print_head)(struct table *table, FILE *fp);
	/* Returns the entry's share, which gives it its colour. */
	double (*print_entry)(struct table *table, size_t nr, FILE *fp);
	char *head;
};

struct memstream {
	FILE *fp;
	char *string;
	size_t size;
};

bool memstream__open(struct memstream *text);
/* Returns the text, which the caller frees, or NULL. */
char *memstream__close(struct memstream *text);

/* Call this once, before the first table is shown. */
void table__take_keys(void);

/* Shows @table, whose b.nr_entries is set, and returns the first key that it has no use for. */
int table__run(struct table *table, const char *title, const char *help);
bool table__is_quit_key(int key);

#endif /* __PERF_UI_BROWSERS_TABLE_H */
