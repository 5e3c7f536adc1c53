// SPDX-License-Identifier: GPL-2.0
/* Whole sessions, on a made-up unit whose registers count their own reads. */
#include <linux/delay.h>

#include "engine/free.h"
#include "engine/regs.h"
#include "session.h"
#include "suites.h"
#include "unit.h"

static u64 reads[2];

static int count_read(const struct kpcm_regs *regs, u32 offset,
		      unsigned int size, u64 *value)
{
	*value = ++reads[offset];
	return 0;
}

static int locate(const struct kpcm_unit_spec *spec, unsigned int cpu,
		  unsigned int box, struct kpcm_regs *regs)
{
	static const struct kpcm_regs_ops ops = { .read = count_read };

	*regs = (struct kpcm_regs){ .ops = &ops };
	return 0;
}

static struct kpcm_unit *fake_unit(struct kunit *test)
{
	static const struct kpcm_free_register registers[] = { { 0, 0, 64 },
							       { 1, 1, 64 },
							       {} };
	static const struct kpcm_unit_spec spec = {
		.name = "reads",
		.scope = PCM_SCOPE_SYSTEM,
		.config_mask = 0xff,
		.registers = registers,
		.locate = locate,
	};

	KUNIT_ASSERT_EQ(test, kpcm_unit_add(&spec), 0);
	return kpcm_unit_find("reads");
}

static void ignore(struct kpcm_session *session)
{
}

static struct kpcm_session *start(u64 first_code, u32 nr_events)
{
	const struct pcm_event events[] = { { "reads", first_code },
					    { "reads", first_code + 1 } };
	struct kpcm_request request = {
		.params = { .period_ns = 10 * MS, .batch_ns = 1000 * MS },
		.events = events,
		.nr_events = nr_events,
	};

	return kpcm_session_start(&request, ignore, NULL);
}

static void one_event_is_one_counter(struct kunit *test)
{
	struct kpcm_unit *unit = fake_unit(test);
	struct kpcm_session *both = start(0, 2), *one = start(1, 1);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, both);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, one);
	EXPECT_U64(test, unit->nr_counters, 2);
	kpcm_session_end(both);
	EXPECT_U64(test, unit->nr_counters, 1);
	kpcm_session_end(one);
	EXPECT_U64(test, unit->nr_counters, 0);
	EXPECT_U64(test, unit->nr_holders, 0);
	KUNIT_EXPECT_TRUE(test, xa_empty(&unit->sites));
}

static void ten_sessions_read_a_register_once_a_tick(struct kunit *test)
{
	struct kpcm_session *sessions[10];
	const struct kpcm_history *history;
	int i;

	fake_unit(test);
	for (i = 0; i < ARRAY_SIZE(sessions); i++) {
		sessions[i] = start(0, 1);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, sessions[i]);
	}
	KUNIT_EXPECT_PTR_EQ(test, sessions[0]->pipeline, sessions[9]->pipeline);
	/* The pipeline outlives the session that started it. */
	kpcm_session_end(sessions[0]);
	sessions[0] = start(0, 2);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, sessions[0]);
	KUNIT_EXPECT_PTR_NE(test, sessions[0]->pipeline, sessions[9]->pipeline);
	history = &sessions[9]->history;
	for (i = 0; i < 1000 && kpcm_history_newest(history) < 50; i++)
		msleep(20);
	EXPECT_U64(test,
		   kpcm_sample_values(kpcm_history_at(history, 50))->total, 50);
	for (i = 0; i < ARRAY_SIZE(sessions); i++)
		kpcm_session_end(sessions[i]);
}

static void a_lacking_event_has_no_value(struct kunit *test)
{
	struct kpcm_unit *unit = fake_unit(test);
	struct kpcm_session *session = start(1, 2);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, session);
	EXPECT_U64(test, session->info.nr_values, 1);
	EXPECT_U64(test, session->events[1].error, EOPNOTSUPP);
	kpcm_session_end(session);

	KUNIT_EXPECT_EQ(test, PTR_ERR(start(2, 2)), (long)-EOPNOTSUPP);
	EXPECT_U64(test, unit->nr_counters + unit->nr_holders, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(one_event_is_one_counter),
	KUNIT_CASE(ten_sessions_read_a_register_once_a_tick),
	KUNIT_CASE(a_lacking_event_has_no_value),
	{}
};

struct kunit_suite kpcm_sharing_suite = { .name = "sharing",
					  .test_cases = cases };
