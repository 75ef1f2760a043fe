// SPDX-License-Identifier: GPL-2.0
/*
 * A mispredicted branch of the kernel can fetch from a user's address. An event
 * that excludes the kernel does not get that fetch.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "recording.h"
#include "tap.h"

#define KERNEL_AT_USER_ADDRESS	"fetch seen kernel !pc>=0x8000000000000000"

/* These jumps fill the branch predictor with targets in this function. */
static void train_predictor(void)
{
	asm volatile("cmp %%eax, %%eax\n.rept 16384; je 1f; nop; 1:\n.endr" : : : "cc");
}

static void mispredict_in_kernel(void)
{
	static char text[1 << 14];

	for (int i = 0; i < 30; i++) {
		int fd = open("/proc/self/smaps", O_RDONLY);

		train_predictor();
		if (fd < 0 || read(fd, text, sizeof(text)) < 0)
			err(1, "cannot read smaps");
		close(fd);
	}
}

static void check_fetches(bool sigtrap, const char *name)
{
	struct perf_event_attr attr = event_attr("ibs_fetch", "rand_en=1", 128, PERF_SAMPLE_IP);
	struct recording recording;
	size_t chances, of_user;

	attr.exclude_kernel = 1;
	attr.sigtrap = sigtrap;
	attr.remove_on_exec = sigtrap;
	record(&recording, attr, mispredict_in_kernel);

	/* One of the kernel's may have come just before a return to user space. */
	chances = truth_count(&recording.truth, KERNEL_AT_USER_ADDRESS);
	of_user = truth_count(&recording.truth, "fetch seen user");
	tap_check(chances > 10 && recording.nr_samples <= of_user + 2 &&
		  recording.nr_samples > of_user * 9 / 10,
		  "%s: %zu samples of %zu fetches by the user and %zu by the kernel", name,
		  recording.nr_samples, of_user, chances);
	recording_close(&recording);
}

int main(void)
{
	set_max_sample_rate(GENEROUS_RATE);
	check_fetches(false, "a plain event");

	/* Two samples in one system call would make the kernel warn, which fails the guest. */
	signal(SIGTRAP, SIG_IGN);
	check_fetches(true, "with sigtrap");
	return tap_finish();
}
