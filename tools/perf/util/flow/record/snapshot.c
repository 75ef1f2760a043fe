// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/binaries/spelling.h"
#include "util/debug.h"
#include "util/intlist.h"
#include "util/output/inputs.h"
#include "util/output/outfile.h"
#include "util/symbol.h"
#include "launch.h"
#include "snapshot.h"
#include "trigger.h"

struct snapshot {
	const struct flow_record_options *options;
	const char			*path;
	struct arguments		args;
	struct flow_trigger		trigger;
	sigset_t			signals, old_mask;
	int				output;
	/* Pipes. The first keeps its reading end here, so that a write raises no SIGPIPE. */
	int				control[2], ack[2];
	pid_t				command, recorder;	/* 0 if there is none */
	int				command_status;
};

static int find_function(struct snapshot *snapshot)
{
	struct intlist *pids = intlist__new(snapshot->options->pids);
	struct int_node *pid;
	int ret = 0;

	if (!pids) {
		pr_err("Invalid list of processes '%s'.\n", snapshot->options->pids);
		return -EINVAL;
	}
	if (snapshot->command)
		intlist__add(pids, snapshot->command);
	intlist__for_each_entry(pid, pids)
		ret = ret < 0 ? ret : flow_trigger__find(&snapshot->trigger, pid->i);
	intlist__delete(pids);

	if (ret < 0 || snapshot->trigger.sites.nr)
		return min(ret, 0);

	pr_err("Neither the program nor its libraries have a function %s. An inlined one has no address.\n",
	       snapshot->trigger.name);
	if (snapshot->command)
		pr_err("If a script or dlopen() loads it, start the command yourself, and use -p.\n");
	return -ENOENT;
}

static void add_target(struct snapshot *snapshot)
{
	struct arguments *args = &snapshot->args;

	arguments__add(args, "--snapshot=e");
	arguments__add(args, "--overwrite");
	arguments__add(args, "--control=fd:%d,%d", dup(snapshot->control[0]),
		       dup(snapshot->ack[1]));
	arguments__add(args, "--output=%s", outfile__location(snapshot->output));

	/* With those two, the process is only where the function is. */
	if (arguments__find(args, "--all-cpus") || arguments__find(args, "--cpu="))
		return;
	if (snapshot->command)
		arguments__add(args, "--pid=%d", snapshot->command);
	else
		arguments__add(args, "--pid=%s", snapshot->options->pids);
}

static __noreturn void become_recorder(struct snapshot *snapshot)
{
	struct arguments line = {};

	/* Ctrl-C is for this process and the command, and must not save a recording. */
	setpgid(0, 0);
	signal(SIGTTOU, SIG_IGN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, &snapshot->old_mask, NULL);

	add_target(snapshot);
	arguments__add(&line, "perf");
	arguments__add_all(&line, snapshot->args.argc, (const char **)snapshot->args.argv);
	execv("/proc/self/exe", line.argv);
	pr_err("Cannot run perf record: %m\n");
	_exit(EXIT_FAILURE);
}

/* Returns false if perf record has ended, in which case it has said why. */
static bool tell_recorder(struct snapshot *snapshot, const char *command)
{
	char answer[16];

	return write(snapshot->control[1], command, strlen(command)) > 0 &&
	       read(snapshot->ack[0], answer, sizeof(answer)) > 0;
}

static int start_recorder(struct snapshot *snapshot)
{
	if (pipe2(snapshot->control, O_CLOEXEC) || pipe2(snapshot->ack, O_CLOEXEC)) {
		pr_err("Cannot talk to perf record: %m\n");
		return -errno;
	}

	snapshot->recorder = fork();
	if (!snapshot->recorder)
		become_recorder(snapshot);
	if (snapshot->recorder < 0)
		pr_err("Cannot start perf record: %m\n");
	snapshot->recorder = max(snapshot->recorder, 0);
	close(snapshot->ack[1]);
	return tell_recorder(snapshot, "ping\n") ? 0 : -ECHILD;
}

/* Returns true if the child has ended, and then clears *@pid. */
static bool has_ended(pid_t *pid, int *status, int flags)
{
	if (!*pid || waitpid(*pid, status, flags) != *pid)
		return false;

	*pid = 0;
	return true;
}

static bool wait_for_call(struct snapshot *snapshot)
{
	int signal = SIGCHLD;

	while (!flow_trigger__has_fired(&snapshot->trigger)) {
		if (signal == SIGTERM && snapshot->command)
			kill(snapshot->command, SIGTERM);
		if (signal == SIGINT || signal == SIGTERM ||
		    has_ended(&snapshot->command, &snapshot->command_status, WNOHANG) ||
		    has_ended(&snapshot->recorder, NULL, WNOHANG))
			return flow_trigger__has_fired(&snapshot->trigger);
		signal = sigwaitinfo(&snapshot->signals, NULL);
	}
	return true;
}

static int save(struct snapshot *snapshot)
{
	int status = -1;

	tell_recorder(snapshot, "stop\n");
	flow_trigger__exit(&snapshot->trigger);
	has_ended(&snapshot->recorder, &status, 0);
	if (snapshot->command)
		kill(snapshot->command, SIGCONT);

	if (status || outfile__publish(snapshot->output)) {
		pr_err("%s was called, but the trace could not be saved.\n",
		       snapshot->trigger.name);
		return -EIO;
	}
	if (!quiet)
		fprintf(stderr, "[ perf flow record: Saved the trace up to %s as %s ]\n",
			snapshot->trigger.name, snapshot->path);
	return 0;
}

static int take_snapshot(struct snapshot *snapshot)
{
	int err = find_function(snapshot) ?: start_recorder(snapshot) ?:
		  flow_trigger__arm(&snapshot->trigger, snapshot->command ?: getpid(),
				    snapshot->command ? SIGSTOP : SIGIO);

	if (snapshot->command && err) {
		flow_launch__cancel(snapshot->command);
		snapshot->command = 0;
	}
	if (err)
		return err;

	if (snapshot->command)
		flow_launch__release(snapshot->command);
	if (wait_for_call(snapshot))
		return save(snapshot);

	pr_err("%s was not called, so nothing was saved.\n", snapshot->trigger.name);
	return -ENODATA;
}

/* The command goes on after the snapshot, and its status is ours, as with perf record. */
static int wait_for_command(struct snapshot *snapshot)
{
	while (snapshot->command &&
	       !has_ended(&snapshot->command, &snapshot->command_status, WNOHANG)) {
		if (sigwaitinfo(&snapshot->signals, NULL) == SIGTERM)
			kill(snapshot->command, SIGTERM);
	}
	return WIFEXITED(snapshot->command_status) ? WEXITSTATUS(snapshot->command_status) : 0;
}

static int run(struct snapshot *snapshot, const char **command)
{
	int err, status;

	sigemptyset(&snapshot->signals);
	sigaddset(&snapshot->signals, SIGCHLD);
	sigaddset(&snapshot->signals, SIGIO);
	sigaddset(&snapshot->signals, SIGINT);
	sigaddset(&snapshot->signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &snapshot->signals, &snapshot->old_mask);

	snapshot->command = *command ? flow_launch__hold(command, &snapshot->old_mask) : 0;
	if (snapshot->command < 0)
		return snapshot->command;

	err = take_snapshot(snapshot);
	flow_trigger__exit(&snapshot->trigger);
	if (snapshot->recorder)
		kill(snapshot->recorder, SIGKILL);
	has_ended(&snapshot->recorder, NULL, 0);
	outfile__release(snapshot->output);

	status = wait_for_command(snapshot);
	return err ?: status;
}

int flow_snapshot__record(const struct flow_record_options *options, const char **command)
{
	struct snapshot snapshot = {
		.options = options,
		.path = options->output ?: "perf.data",
		.trigger.name = options->trigger,
		.control = { -1, -1 },
		.ack = { -1, -1 },
	};
	int ret;

	if (!*command == !options->pids || !strcmp(snapshot.path, "-")) {
		pr_err("--snapshot-on writes a file, and needs either a command or -p, to find the function in.\n");
		return -EINVAL;
	}

	symbol_conf.allow_aliases = true;
	ret = flow_record__add_options(&snapshot.args, options) ?:
	      spelling__keep(options->trigger) ?: symbol__init(NULL) ?:
	      *command ? inputs__add_program(*command) : 0;
	snapshot.output = ret ?: outfile__open(snapshot.path, OUTPUT_KEEP_OLD | OUTPUT_RECORDING);
	ret = snapshot.output < 0 ? snapshot.output : run(&snapshot, command);

	if (snapshot.output >= 0) {
		outfile__release(snapshot.output);
		close(snapshot.output);
	}
	close(snapshot.control[0]);
	close(snapshot.control[1]);
	close(snapshot.ack[0]);
	arguments__exit(&snapshot.args);
	return ret;
}
