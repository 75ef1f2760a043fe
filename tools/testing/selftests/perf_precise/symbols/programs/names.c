// SPDX-License-Identifier: GPL-2.0
/* C functions whose names are also the encodings of C++ types. */
#include "faults.h"

KEPT void f(char *pages)
{
	TOUCH(pages);
}

KEPT void w(char *pages)
{
	TOUCH(pages);
}

static inline __attribute__((always_inline)) void g(char *pages)
{
	TOUCH(pages);
}

KEPT void Pi(char *pages)
{
	g(pages);
	f(fresh_pages());
	w(fresh_pages());
}

int main(void)
{
	Pi(fresh_pages());
	return 0;
}
