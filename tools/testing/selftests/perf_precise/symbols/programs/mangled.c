// SPDX-License-Identifier: GPL-2.0
/* Functions under the names that g++ and rustc give them. */
#include "faults.h"

/* It calls nothing, or a page fault in the callee would add a frame with its name. */
#define FUNCTION(function, name)		\
	KEPT void function(char *) asm(name);	\
	KEPT void function(char *pages)		\
	{					\
		TOUCH(pages);			\
	}

/* It is not static, as only then does the debugging information have the mangled name. */
#define INLINED(function, name)							\
	inline __attribute__((always_inline)) void function(char *) asm(name);	\
	inline __attribute__((always_inline)) void function(char *pages)	\
	{									\
		TOUCH(pages);							\
	}

/* shop::total(int), shop::total(long) and long shop::sum<long, int>(long, int) */
FUNCTION(total_of_int, "_ZN4shop5totalEi")
FUNCTION(total_of_long, "_ZN4shop5totalEl")
FUNCTION(sum, "_ZN4shop3sumIliEET_S1_T0_")
/* shop::Cart::add(char*) const */
INLINED(add, "_ZNK4shop4Cart3addEPc")

/* bank::main::{{closure}} in the legacy mangling, <shop::Cart<u32>>::fill and shop::touch in v0 */
FUNCTION(closure, "_ZN4bank4main28_$u7b$$u7b$closure$u7d$$u7d$17h3f9a61c07d2be845E")
FUNCTION(fill, "_RNvMCsbxQjNsTKZZh_4shopINtB2_4CartmE4fillB2_")
INLINED(touch, "_RNvCsbxQjNsTKZZh_4shop5touch")

int main(void)
{
	total_of_int(fresh_pages());
	total_of_long(fresh_pages());
	sum(fresh_pages());
	add(fresh_pages());
	closure(fresh_pages());
	fill(fresh_pages());
	touch(fresh_pages());
	return 0;
}
