// SPDX-License-Identifier: GPL-2.0
#include "quota.h"
#include "request.h"
#include "suites.h"
#include "unit.h"

struct fixture {
	struct kpcm_request request;
	struct pcm_event event;
};

/* Makes a good request, applies a change, and expects an error and a word. */
#define ANSWERS(test, change, error, word)                                     \
	do {                                                                   \
		struct fixture *f = reset(test);                               \
		change;                                                        \
		expect(test, f, kpcm_request_check(&f->request), error, word); \
	} while (0)

static struct fixture *reset(struct kunit *test)
{
	static const struct kpcm_unit_spec units[] = {
		{ "core", .flags = KPCM_UNIT_CORE, .config_mask = 0xffff },
		{ "box", .config_mask = 0xff, .config1_mask = 0xf },
		{}
	};
	static struct fixture fixture;

	KUNIT_ASSERT_EQ(test, kpcm_units_add(units), 0);
	fixture = (struct fixture){
		.request = { .params.period_ns = MS,
			     .events = &fixture.event,
			     .nr_events = 1 },
		.event = { "core", 0xc0 },
	};
	return &fixture;
}

static void expect(struct kunit *test, const struct fixture *f, int actual,
		   int error, const char *word)
{
	const char *text = f->request.why.text;

	KUNIT_EXPECT_EQ_MSG(test, actual, error, "%s", word);
	KUNIT_EXPECT_TRUE_MSG(test, strstr(text, word) != NULL, "%s", text);
}

static void accepts_the_limits(struct kunit *test)
{
	ANSWERS(test, f->request.params.period_ns = PCM_MIN_PERIOD_NS, 0, "");
	ANSWERS(test, f->request.params.period_ns = PCM_MAX_PERIOD_NS, 0, "");
	ANSWERS(test, strscpy(f->event.unit, "elsewhere", 10), 0, "");
}

static void refuses_bad_parameters(struct kunit *test)
{
	ANSWERS(test, f->request.params.period_ns = PCM_MIN_PERIOD_NS - 1,
		-ERANGE, "50 us");
	ANSWERS(test, f->request.params.period_ns = PCM_MAX_PERIOD_NS + 1,
		-ERANGE, "1 h");
	ANSWERS(test, f->request.params.flags = BIT(9), -EINVAL, "flag");
	ANSWERS(test, f->request.params.detail = BIT(9), -EINVAL, "detail");
	ANSWERS(test, f->request.params.reserved = 1, -EINVAL, "reserved");
	ANSWERS(test, f->request.params.engine = PCM_ENGINE_FREE, -EINVAL,
		"engine");
	ANSWERS(test, f->request.params.flags = PCM_SESSION_ON_DEMAND, -EINVAL,
		"no period");
	ANSWERS(test, f->request.params.flags = PCM_SESSION_THREAD, -EINVAL,
		"on demand");
	ANSWERS(test, f->request.params.flags = PCM_SESSION_CHILDREN, -EINVAL,
		"children");
}

static void refuses_bad_events(struct kunit *test)
{
	ANSWERS(test, f->event.config = BIT(20), -EINVAL, "0xffff");
	ANSWERS(test, f->event.config1 = 1, -EINVAL, "filter");
	ANSWERS(test, f->event.flags = BIT(31), -EINVAL, "flag");
	ANSWERS(test, f->event.flags = 3, -EINVAL, "everything");
	ANSWERS(test, f->event.box = 1, -EINVAL, "ONE_BOX");
	ANSWERS(test, memset(f->event.unit, 'a', PCM_NAME_SIZE), -EINVAL,
		"name");
	ANSWERS(test, f->event.unit[1] = '\033', -EINVAL, "name");
	ANSWERS(test, f->event = ((struct pcm_event){ "box", .flags = 1 }),
		-EINVAL, "only core");
}

static void refuses_bad_cpus_and_sizes(struct kunit *test)
{
	static const u32 cpus[] = { 0, U32_MAX };
	struct fixture *sized = reset(test);

	sized->request.nr_events = PCM_MAX_EVENTS + 1;
	expect(test, sized, kpcm_request_check_sizes(&sized->request, 56),
	       -E2BIG, "1024");
	sized->request.nr_events = 1;
	expect(test, sized, kpcm_request_check_sizes(&sized->request, 8),
	       -EINVAL, "size");
	ANSWERS(test, (f->request.cpus = cpus, f->request.nr_cpus = 2), -EINVAL,
		"no CPU 4294967295");
}

static void quotas_are_per_user(struct kunit *test)
{
	const size_t most = PCM_MAX_SESSION_BYTES;
	struct kpcm_charge charges[6] = {};
	struct pcm_info info;
	int i;

	KUNIT_EXPECT_EQ(test,
			kpcm_quota_charge(charges, KUIDT_INIT(1), false,
					  most + 1, NULL),
			-E2BIG);
	for (i = 0; i < 6; i++)
		KUNIT_EXPECT_EQ(test,
				kpcm_quota_charge(&charges[i],
						  KUIDT_INIT(i / 5), false,
						  most, NULL),
				i == 4 ? -EDQUOT : 0);
	for (i = 0; i < 6; i++)
		kpcm_quota_refund(&charges[i]);
	kpcm_quota_totals(&info);
	EXPECT_U64(test, info.memory_bytes, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(accepts_the_limits),	 KUNIT_CASE(refuses_bad_parameters),
	KUNIT_CASE(refuses_bad_events),	 KUNIT_CASE(refuses_bad_cpus_and_sizes),
	KUNIT_CASE(quotas_are_per_user), {}
};

struct kunit_suite kpcm_request_suite = { .name = "request",
					  .test_cases = cases };
