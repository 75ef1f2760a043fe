// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "spelling.h"
#include "util/debug.h"
#include "util/strlist.h"

/* The user's names that may be in the other spelling. Without any, a symbol is demangled once. */
static struct strlist *kept_names;

int spelling__keep(const char *name)
{
	if (!name || (verbose <= 0 && !strchr(name, '(')))
		return 0;

	if (!kept_names)
		kept_names = strlist__new(NULL, NULL);
	if (!kept_names)
		return -ENOMEM;
	return strlist__has_entry(kept_names, name) ? 0 : strlist__add(kept_names, name);
}

int spelling__keep_all(struct strlist *names)
{
	struct str_node *name;

	if (!names)
		return 0;

	strlist__for_each_entry(name, names) {
		if (spelling__keep(name->s))
			return -ENOMEM;
	}
	return 0;
}

char *spelling__demangle(const char *mangled,
			 char *(*demangle)(const char *mangled, bool params, bool modifiers))
{
	bool signatures = verbose > 0;

	if (kept_names) {
		char *other = demangle(mangled, !signatures, !signatures);

		if (other && strlist__has_entry(kept_names, other))
			return other;
		free(other);
	}
	return demangle(mangled, signatures, signatures);
}
