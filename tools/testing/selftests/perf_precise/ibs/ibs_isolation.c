// SPDX-License-Identifier: GPL-2.0
/*
 * Non-interference: an unprivileged session sees the same, within sampling noise,
 * whatever the kernel and other users do between the parts of its work.
 *
 * The test runs as root, and opens the session's events as a normal user. The
 * model must give some invalid RIPs.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recording.h"
#include "tap.h"
#include "work.h"

#define USER		1000
#define OTHER_USER	1001
#define ROUNDS		10
#define STEPS		3000
#define TICK_RATE	250

/* The user page is also written when the event is mapped, enabled and disabled. */
#define OTHER_PAGE_UPDATES	4

struct session {
	const char *name, *pmu, *terms;
	uint64_t period, frequency;
	int precise_ip;
};

static const struct session sessions[] = {
	{ "cycles:upp", "ibs_op", "", .period = 2048, .precise_ip = 2 },
	{ "all ops", "ibs_op", "cnt_ctl=1", .period = 2048 },
	{ "branches", "ibs_op", "BRANCH_RETIRED", .period = 2048 },
	{ "loads, which only the kernel has", "ibs_op", "LOAD", .period = 2048 },
	{ "ops by frequency", "ibs_op", "cnt_ctl=1", .frequency = 300000 },
	{ "fetches", "ibs_fetch", "rand_en=1", .period = 1024 },
};

/* All that the user can read of a session. */
struct view {
	uint64_t count, enabled, running, lost;
	uint64_t samples, periods, other_records;
	uint64_t shortest_period, longest_period;
	long extra_page_updates, extra_wakeups;
};

static int maps, to_other[2], from_other[2];

static void idle_kernel(void)
{
	system_calls(1);
}

/*
 * Arithmetic for the random bytes, and loads and branches for the text. A recent
 * glibc would make those bytes in user space.
 */
static void busy_kernel(void)
{
	static char buffer[2048];

	if (syscall(SYS_getrandom, buffer, sizeof(buffer), GRND_INSECURE) < 0 ||
	    pread(maps, buffer, sizeof(buffer), 0) < 0)
		err(1, "cannot keep the kernel busy");
}

static void other_task(void)
{
	char token = 0;

	if (write(to_other[1], &token, 1) != 1 || read(from_other[0], &token, 1) != 1)
		err(1, "cannot switch to the other task");
}

static void set_user(uid_t uid)
{
	if (seteuid(uid))
		err(1, "cannot become user %d", uid);
}

static struct perf_event_attr session_attr(const struct session *session)
{
	struct perf_event_attr attr = event_attr(session->pmu, session->terms,
						 session->period ?: session->frequency,
						 PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD);

	attr.freq = !!session->frequency;
	attr.precise_ip = session->precise_ip;
	attr.exclude_kernel = 1;
	attr.wakeup_events = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			   PERF_FORMAT_LOST;
	return attr;
}

/* Another user's task on this CPU, which samples itself and runs when it is asked to. */
static void start_other_task(void)
{
	struct perf_event_attr attr = session_attr(&sessions[1]);
	char token;
	pid_t child;

	if (pipe(to_other) || pipe(from_other))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (child)
		return;

	close(to_other[1]);
	set_user(OTHER_USER);
	attr.disabled = 0;
	if (event_open(&attr, 0, -1, -1) < 0)
		errx(1, "the other user cannot open an event");
	prepare_pointer_chase();
	while (read(to_other[0], &token, 1) == 1) {
		pointer_chase(2000);
		if (write(from_other[1], &token, 1) != 1)
			break;
	}
	_exit(0);
}

static long context_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static bool was_woken(const struct recording *recording)
{
	return poll(&(struct pollfd){ .fd = recording->fd, .events = POLLIN }, 1, 0) > 0;
}

static uint64_t ring_head(const struct recording *recording)
{
	return __atomic_load_n(&recording->page->data_head, __ATOMIC_ACQUIRE);
}

static void read_values(int fd, struct view *view)
{
	uint64_t values[4];

	if (read(fd, values, sizeof(values)) != sizeof(values))
		err(1, "cannot read an event");
	view->count = values[0];
	view->enabled = values[1];
	view->running = values[2];
	view->lost = values[3];
}

static struct view observe(const struct session *session, void (*between)(void))
{
	struct view view = { .shortest_period = UINT64_MAX };
	struct recording recording;
	double seconds = -seconds_now();
	long switches;

	set_user(USER);
	recording_open(&recording, session_attr(session));
	set_user(0);

	switches = -context_switches();
	recording_start(&recording);
	for (int i = 0; i < ROUNDS; i++) {
		uint64_t head;

		predictable_branches(STEPS);
		head = ring_head(&recording);
		was_woken(&recording);
		between();
		view.extra_wakeups += was_woken(&recording) && ring_head(&recording) == head;
	}
	recording_stop(&recording);
	switches += context_switches();
	seconds += seconds_now();

	read_values(recording.fd, &view);
	view.samples = recording.nr_samples;
	view.other_records = recording.lost_samples + recording.throttles;
	for (size_t i = 0; i < recording.nr_samples; i++) {
		uint64_t period = recording.samples[i].period;

		view.periods += period;
		view.shortest_period = MIN(view.shortest_period, period);
		view.longest_period = MAX(view.longest_period, period);
	}

	/* Each update adds 2 to the lock. Frequency mode restarts the event at each tick. */
	view.extra_page_updates = recording.page->lock / 2 - view.samples - 2 * switches;
	if (session->frequency)
		view.extra_page_updates -= (long)(seconds * TICK_RATE) + 1;
	recording_close(&recording);
	return view;
}

/* Two counts of random samples differ by less than five standard deviations. */
static bool within_noise(double a, double b)
{
	return (a - b) * (a - b) <= 25 * (a + b + 1);
}

static bool is_same(const struct view *view, const struct view *quiet)
{
	bool same = within_noise(view->samples, quiet->samples) && view->count == view->periods &&
		    (!view->samples || view->shortest_period == view->longest_period) &&
		    view->running == view->enabled && !view->lost && !view->other_records &&
		    view->extra_page_updates <= OTHER_PAGE_UPDATES && !view->extra_wakeups;

	if (!same) {
		tap_note("count %lu, and %lu in periods of %lu to %lu; ran for %lu of %lu ns",
			 view->count, view->periods, view->shortest_period, view->longest_period,
			 view->running, view->enabled);
		tap_note("%lu lost, %lu other records, %ld more page updates, %ld more wake-ups",
			 view->lost, view->other_records, view->extra_page_updates,
			 view->extra_wakeups);
	}
	return same;
}

static void check_session(const struct session *session)
{
	struct perf_event_attr attr = session_attr(session);
	struct view quiet = observe(session, idle_kernel), view;
	int root;

	view = observe(session, busy_kernel);
	tap_check(is_same(&quiet, &quiet) && is_same(&view, &quiet) &&
		  view.enabled > 1.5 * quiet.enabled,
		  "%s: %lu samples, and %lu with a busy kernel", session->name, quiet.samples,
		  view.samples);

	view = observe(session, other_task);
	tap_check(is_same(&view, &quiet), "%s: %lu with another user's task", session->name,
		  view.samples);

	/* Root samples the whole CPU on the same unit, with no filter and another period. */
	attr.config1 = attr.config2 = attr.freq = attr.exclude_kernel = attr.disabled = 0;
	attr.sample_period = 7008;
	root = event_open(&attr, -1, 0, -1);
	view = observe(session, busy_kernel);
	tap_check(is_same(&view, &quiet) && event_read(root) > view.count,
		  "%s: %lu beside root's session", session->name, view.samples);
	close(root);
}

static int open_without_ring(const char *terms)
{
	struct perf_event_attr attr =
		session_attr(&(struct session){ .pmu = "ibs_op", .terms = terms, .period = 2048 });
	int fd;

	attr.disabled = 0;
	set_user(USER);
	fd = event_open(&attr, 0, -1, -1);
	set_user(0);
	return fd;
}

/* As in perf stat, where this is the number of ops that were held against the filter. */
static uint64_t lost_without_ring(void (*between)(void))
{
	int fd = open_without_ring("LOAD");
	struct view view;

	for (int i = 0; i < ROUNDS; i++) {
		predictable_branches(STEPS);
		between();
	}
	read_values(fd, &view);
	close(fd);
	return view.lost;
}

static void check_lost_count(void)
{
	uint64_t quiet = lost_without_ring(idle_kernel), busy = lost_without_ring(busy_kernel);

	tap_check(quiet > 50 && within_noise(busy, quiet),
		  "without a ring, %lu samples are lost, and %lu with a busy kernel", quiet, busy);
}

static void work_for_ticks(int ticks)
{
	for (double end = seconds_now() + (double)ticks / TICK_RATE; seconds_now() < end;) {
		predictable_branches(STEPS);
		busy_kernel();
	}
}

/* The share of the time that an event runs, over whole ticks of being throttled. */
static double throttled_share(const char *terms)
{
	int fd = open_without_ring(terms);
	struct view before, after;

	work_for_ticks(1);
	read_values(fd, &before);
	work_for_ticks(5);
	read_values(fd, &after);
	close(fd);
	return (double)(after.running - before.running) / (after.enabled - before.enabled);
}

/* The throttle has to count the kernel's interrupts, but must not ask what they sampled. */
static void check_throttle(void)
{
	double matching, other;

	set_max_sample_rate(100 * TICK_RATE);
	matching = throttled_share("LOAD");
	other = throttled_share("IBS_LD_EXT_MEM_HIT");
	tap_check(matching < 0.5 && fabs(matching / other - 1) < 0.5,
		  "a throttled event runs for %.2f of the time, or %.2f if no kernel op matches",
		  matching, other);
}

int main(void)
{
	set_max_sample_rate(4 * GENEROUS_RATE);
	write_number("/proc/sys/kernel/perf_event_paranoid", 2);
	run_on_cpu(0);
	maps = open("/proc/self/maps", O_RDONLY);
	start_other_task();
	other_task();

	for (size_t i = 0; i < COUNT_OF(sessions); i++)
		check_session(&sessions[i]);
	check_lost_count();
	check_throttle();

	close(to_other[1]);
	wait(NULL);
	return tap_finish();
}
