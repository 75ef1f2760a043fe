// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: ibs_share [slow]
 *
 * Several events on one IBS unit, each with its own period, filter and privilege.
 * A slow kernel starts and stops two events so far apart that they need not take the
 * same samples, and that their counts and times differ more.
 */
#include <err.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recording.h"
#include "tap.h"
#include "work.h"

#define FIELDS		(PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)
#define MAX_EVENTS	8
#define STEPS		400000L
#define MAX_RUNS	4

static bool is_slow;

/* The first runs for as long as the unit does, so it gets all that the truth log has. */
static void record_both(struct recording *first, struct recording *second, long steps)
{
	recording_start(first);
	recording_start(second);
	predictable_branches(steps);
	ioctl(second->fd, PERF_EVENT_IOC_DISABLE, 0);
	recording_stop(first);
	recording_stop(second);
}

static size_t kernel_samples(const struct recording *recording)
{
	size_t nr = 0;

	for (size_t i = 0; i < recording->nr_samples; i++)
		nr += (int64_t)recording->samples[i].ip < 0;
	return nr;
}

static bool has_sample_per_period(const struct recording *recording)
{
	double periods = (double)recording->count / recording->attr.sample_period;

	return periods > 20 && fabs(recording->nr_samples - periods) <= 2;
}

static void check_periods(const char *pmu, const char *terms)
{
	struct recording fast, slow;

	recording_open(&fast, event_attr(pmu, terms, 8000, FIELDS));
	recording_open(&slow, event_attr(pmu, terms, 22400, FIELDS));
	/* The first runs alone for up to 50000 cycles, and a tick may add to those. */
	record_both(&fast, &slow, 3 * STEPS);
	tap_check(has_sample_per_period(&fast) && has_sample_per_period(&slow) &&
		  fabs((double)fast.count / slow.count - 1) < (is_slow ? 0.1 : 0.02),
		  "%s/%s/ twice: each has the whole count and its own %zu and %zu samples",
		  pmu, terms, fast.nr_samples, slow.nr_samples);
	recording_close(&fast);
	recording_close(&slow);
}

/*
 * Whether the first event has exactly the samples of the truth log that match
 * @condition. A context switch, or a tick between the two starts, can set the events
 * apart, so that the unit takes a sample for the second alone. Such a run is repeated.
 */
static bool record_in_step(struct recording *first, struct perf_event_attr first_attr,
			   struct recording *second, struct perf_event_attr second_attr,
			   const char *condition)
{
	for (int runs = 1;; runs++) {
		recording_open(first, first_attr);
		recording_open(second, second_attr);
		record_both(first, second, STEPS);
		if (recording_matches_truth(first, condition))
			return true;
		if (runs == MAX_RUNS)
			return false;
		recording_close(first);
		recording_close(second);
	}
}

/* The second starts just after the first, and would always be due in the first's NMI. */
static void check_same_period(void)
{
	struct perf_event_attr attr = event_attr("ibs_op", "", 40000, FIELDS);
	struct recording first, second;
	bool in_step = record_in_step(&first, attr, &second, attr, "op seen");

	tap_check(in_step && has_sample_per_period(&second) &&
		  kernel_samples(&second) < second.nr_samples / 5,
		  "events with one period take the same samples, and %zu of %zu are the kernel's",
		  kernel_samples(&second), second.nr_samples);
	recording_close(&first);
	recording_close(&second);
}

static bool matches_truth_beside(struct perf_event_attr attr, const char *condition,
				 struct perf_event_attr other_attr)
{
	struct recording recording, other;
	bool matches = record_in_step(&recording, attr, &other, other_attr, condition) &&
		       other.nr_samples;

	recording_close(&recording);
	recording_close(&other);
	return matches;
}

static void check_filters(void)
{
	struct perf_event_attr all = event_attr("ibs_op", "cnt_ctl=1", 4096, FIELDS);
	struct perf_event_attr some = event_attr("ibs_op", "BRANCH_RETIRED", 4096, FIELDS);

	some.exclude_kernel = 1;
	tap_check(matches_truth_beside(all, "op seen", some) &&
		  matches_truth_beside(some, "op seen user branch", all),
		  "each event has its own filter and privilege");
}

/* How many of @nr events get to run at once. The last is of @last_terms. */
static int nr_running(int nr, const char *terms, const char *last_terms)
{
	int fds[MAX_EVENTS + 1], running = 0;
	uint64_t count;

	for (int i = 0; i < nr; i++) {
		struct perf_event_attr attr =
			event_attr("ibs_op", i == nr - 1 ? last_terms : terms, 1 << 19, FIELDS);

		attr.disabled = 0;
		attr.pinned = 1;
		fds[i] = event_open(&attr, 0, -1, -1);
	}
	for (int i = 0; i < nr; i++) {
		running += read(fds[i], &count, sizeof(count)) > 0;
		close(fds[i]);
	}
	return running;
}

/* The share of its time that the event ran, and its count scaled up to all of the time. */
static double scaled_count(const struct recording *recording, double *share)
{
	struct { uint64_t count, enabled, running; } values = { 0 };

	*share = 0;
	if (read(recording->fd, &values, sizeof(values)) != sizeof(values) || !values.running)
		return 0;
	*share = (double)values.running / values.enabled;
	return values.count / *share;
}

static struct perf_event_attr timed_attr(const char *terms)
{
	struct perf_event_attr attr = event_attr("ibs_op", terms, 1 << 17, FIELDS);

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return attr;
}

/* The core would always prefer the CPU's event. A cycle of the model is a nanosecond. */
static void check_turns(void)
{
	double cycles, task_share, cpu_share, seconds;
	struct recording task, cpu;

	/* The CPU's event would run on while this task waited for a page of its program. */
	if (mlockall(MCL_CURRENT))
		err(1, "mlockall");
	recording_open(&task, timed_attr(""));
	recording_open_cpu(&cpu, timed_attr("cnt_ctl=1"), 0);
	seconds = -seconds_now();
	recording_start(&task);
	recording_start(&cpu);
	stay_busy();
	seconds += seconds_now();
	ioctl(task.fd, PERF_EVENT_IOC_DISABLE, 0);
	ioctl(cpu.fd, PERF_EVENT_IOC_DISABLE, 0);
	cycles = scaled_count(&task, &task_share);
	scaled_count(&cpu, &cpu_share);
	recording_stop(&task);
	recording_stop(&cpu);

	tap_check(has_sample_per_period(&task) && has_sample_per_period(&cpu),
		  "a task's cycles and a CPU's ops take turns, for %zu and %zu samples",
		  task.nr_samples, cpu.nr_samples);
	tap_check(task_share > 0.2 && cpu_share > 0.2 && fabs(task_share + cpu_share - 1) < 0.05,
		  "they run for %.2f and %.2f of the time", task_share, cpu_share);
	tap_check(fabs(cycles / (1e9 * seconds) - 1) < (is_slow ? 0.25 : 0.1),
		  "and the scaled count is %.0f cycles in %.3f s", cycles, seconds);
	recording_close(&task);
	recording_close(&cpu);
}

/* A random start of 0 to 15 is 7.5 on average, and the tagged fetch is one more. */
static void check_random_fetches(void)
{
	const char *whole = "fetch seen period>=4096";
	struct recording recording;
	double sum = 0;
	const char *line;
	size_t nr = 0;

	recording_open(&recording, event_attr("ibs_fetch", "rand_en=1", 4096, FIELDS));
	recording_start(&recording);
	predictable_branches(400000);
	recording_stop(&recording);
	/* After a context switch, only the rest of a period is loaded. */
	for (size_t at = 0; (line = truth_next(&recording.truth, &at, whole)); nr++)
		sum += truth_number(line, "period");
	tap_check(nr > recording.nr_samples / 2 && fabs(sum / nr - 7.5 - 4096) < 2,
		  "randomised fetch intervals are loaded with %.1f for a period of 4096", sum / nr);
	recording_close(&recording);
}

int main(int argc, char **argv)
{
	is_slow = argc > 1 && !strcmp(argv[1], "slow");
	set_max_sample_rate(GENEROUS_RATE);
	run_on_cpu(0);

	check_periods("ibs_op", "");
	check_periods("ibs_op", "cnt_ctl=1");
	check_periods("ibs_fetch", "rand_en=1");
	if (!is_slow) {
		check_same_period();
		check_filters();
	}
	tap_check(nr_running(MAX_EVENTS + 1, "", "") == MAX_EVENTS, "a unit takes eight events");
	tap_check(nr_running(2, "", "cnt_ctl=1") == 1, "but not one for cycles and one for ops");
	tap_check(nr_running(2, "l3missonly=1", "l3missonly=1") == 1, "nor two with l3missonly");
	check_turns();
	check_random_fetches();
	return tap_finish();
}
