// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rarer answers of libnl and libpfm4. This file plays libnl's kernel. */
#include <dlfcn.h>
#include <linux/pcm.h>
#include <netlink/genl/genl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "unit.h"

#define FAMILY 77

static struct nl_msg *replies[2];
static int dump_error;

static void reply(const struct nlmsghdr *request, int type, int error)
{
	struct nlmsgerr answer = { -error, *request };
	struct nl_msg *message = nlmsg_alloc_simple(type, 0);

	nlmsg_hdr(message)->nlmsg_seq = request->nlmsg_seq;
	nlmsg_append(message, &answer,
		     type == NLMSG_DONE ? sizeof(int) : sizeof(answer), 0);
	replies[replies[0] != NULL] = message;
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	const struct nlmsghdr *request = message->msg_iov->iov_base;

	(void)fd;
	(void)flags;
	if (request->nlmsg_type == GENL_ID_CTRL) {
		replies[0] = nlmsg_alloc();
		genlmsg_put(replies[0], 0, request->nlmsg_seq, GENL_ID_CTRL, 0,
			    0, CTRL_CMD_NEWFAMILY, 1);
		nla_put_u16(replies[0], CTRL_ATTR_FAMILY_ID, FAMILY);
	}
	if (request->nlmsg_flags & NLM_F_DUMP)
		reply(request, NLMSG_DONE, dump_error);
	else
		reply(request, NLMSG_ERROR, 0);
	return request->nlmsg_len;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
	size_t length;

	(void)fd;
	assert_non_null(replies[0]);
	length = nlmsg_hdr(replies[0])->nlmsg_len;
	memcpy(message->msg_iov->iov_base, nlmsg_hdr(replies[0]), length);
	memset(message->msg_name, 0, message->msg_namelen);
	message->msg_flags = 0;
	if (!(flags & MSG_PEEK)) {
		nlmsg_free(replies[0]);
		replies[0] = replies[1];
		replies[1] = NULL;
	}
	return (ssize_t)length;
}

static int open_netlink(int dump)
{
	struct kpcm_machine *machine;

	dump_error = dump;
	return kpcm_open(KPCM_SOURCE_NETLINK, &machine);
}

TEST(a_list_that_breaks_off_is_not_taken_for_a_short_one)
{
	assert_fails(open_netlink(ENOMEM), ENOMEM, strerror(ENOMEM));
}

TEST(running_out_of_files_is_named)
{
	struct rlimit before, none;
	int err;

	assert_return_code(getrlimit(RLIMIT_NOFILE, &before), errno);
	none = (struct rlimit){ 0, before.rlim_max };
	setrlimit(RLIMIT_NOFILE, &none);
	err = open_netlink(0);
	setrlimit(RLIMIT_NOFILE, &before);
	assert_fails(err, EMFILE, strerror(EMFILE));
}

/* PAPI_shutdown() does this. */
TEST(names_resolve_after_the_program_ends_its_own_use_of_libpfm)
{
	const char *name = "PERF_COUNT_SW_PAGE_FAULTS_MAJ";
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);
	struct kpcm_machine *machine;
	struct kpcm_event event;
	void (*terminate)(void);

	assert_non_null(library);
	terminate = dlsym(library, "pfm_terminate");
	assert_ok(kpcm_open(KPCM_SOURCE_PERF, &machine));
	assert_ok(kpcm_event_resolve(machine, name, &event));
	terminate();
	assert_ok(kpcm_event_resolve(machine, name, &event));
	assert_int_equal(event.codes[0].config, 6);
	kpcm_close(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_list_that_breaks_off_is_not_taken_for_a_short_one),
		cmocka_unit_test(running_out_of_files_is_named),
		cmocka_unit_test(
			names_resolve_after_the_program_ends_its_own_use_of_libpfm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
