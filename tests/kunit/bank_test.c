// SPDX-License-Identifier: GPL-2.0
/* The direct engine, on registers in an array. */
#include "engine/direct_core.h"
#include "engine/direct_uncore.h"
#include "suites.h"
#include "unit.h"

#define SELECT 0x10
#define COUNTER 0x20
#define FILTER 0x30
#define GATE 0x31
#define NR_REGISTERS 0x400

static u64 registers[NR_REGISTERS], before[NR_REGISTERS];
static unsigned int writes;
static u32 stuck;
static u64 round_number;
static struct kpcm_bank bank;
static struct kpcm_claim claims[6];

static int fake_read(const struct kpcm_regs *regs, u32 offset,
		     unsigned int size, u64 *value)
{
	*value = registers[offset];
	return 0;
}

static int fake_write(const struct kpcm_regs *regs, u32 offset,
		      unsigned int size, u64 value)
{
	writes++;
	if (offset != stuck)
		registers[offset] = value;
	return 0;
}

static const struct kpcm_constraint constraints[] = { KPCM_EVENT_ON(0x36, 0x1),
						      {} };
static const struct kpcm_filter_rule rules[] = { { 0xff, 0x35, 0xff }, {} };

static const struct kpcm_unit_spec box = {
	.nr_counters = 4,
	.bank_ops = &kpcm_uncore_ops,
	.layout = &(const struct kpcm_box_layout){ SELECT, 1, 8, COUNTER, 1,
						   KPCM_ENABLE, BIT(8), GATE,
						   .filters = { FILTER },
						   .filter_rules = rules,
						   .constraints = constraints },
};

static const struct kpcm_unit_spec core = {
	.nr_counters = 4,
	.nr_fixed = 3,
	.bank_ops = &kpcm_core_ops,
	.layout =
		&(const struct kpcm_core_layout){ 0x186, 0xc1, 1, 48, 0x38f,
						  .offcore = { 0x01b7, 0x01bb },
						  .offcore_mask = 0xffff,
						  .paired = 0x03 },
};

/* Leaves what a stopped event would: codes, a filter and a frozen box. */
static void start(const struct kpcm_unit_spec *spec)
{
	static const struct kpcm_regs_ops ops = { fake_read, fake_write };

	memset(registers, 0, sizeof(registers));
	registers[SELECT] = 0x1234;
	registers[FILTER] = 0x5500;
	registers[GATE] = 0x10100;
	registers[0x186] = 0x13003c;
	memcpy(before, registers, sizeof(before));
	writes = 0;
	stuck = 0;
	bank = (struct kpcm_bank){ .regs.ops = &ops };
	kpcm_bank_init(&bank, spec);
}

static int add(int index, u64 config, u64 config1, u32 flags)
{
	claims[index] =
		(struct kpcm_claim){ .code = { config, config1, flags } };
	return kpcm_bank_add(&bank, &claims[index], false);
}

static bool read(int index)
{
	return kpcm_bank_read(&claims[index], ++round_number);
}

static void expect_as_found(struct kunit *test)
{
	while (!list_empty(&bank.claims))
		kpcm_bank_remove(list_first_entry(&bank.claims,
						  struct kpcm_claim, node));
	memcpy(&before[COUNTER], &registers[COUNTER], 4 * sizeof(u64));
	KUNIT_EXPECT_EQ(test, memcmp(registers, before, sizeof(before)), 0);
}

static void programs_a_box_and_restores_it(struct kunit *test)
{
	start(&box);
	KUNIT_ASSERT_EQ(test, add(0, 0x2135, 0x42, 0), 0);
	EXPECT_U64(test, registers[SELECT], 0x402135);
	EXPECT_U64(test, registers[FILTER], 0x5542);
	EXPECT_U64(test, registers[GATE], 0x10000);
	expect_as_found(test);
}

static void refuses_a_busy_box_untouched(struct kunit *test)
{
	start(&box);
	registers[SELECT + 3] = KPCM_ENABLE | 0x04;
	KUNIT_EXPECT_EQ(test, add(0, 0x0304, 0, 0), -EBUSY);
	EXPECT_U64(test, writes, 0);
}

static void refuses_what_does_not_fit(struct kunit *test)
{
	int i;

	start(&box);
	KUNIT_EXPECT_EQ(test, add(0, 0x2135, 0x42, 0), 0);
	KUNIT_EXPECT_EQ(test, add(5, 0x1435, 0x43, 0), -ENOSPC);
	for (i = 1; i < 4; i++)
		KUNIT_EXPECT_EQ(test, add(i, i, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, add(4, 4, 0, 0), -ENOSPC);
	EXPECT_U64(test, registers[SELECT + 3], 0x400003);
	expect_as_found(test);
}

static void an_event_keeps_its_count_when_moved(struct kunit *test)
{
	u64 first;

	start(&box);
	registers[COUNTER + 1] = 9000;
	KUNIT_ASSERT_EQ(test, add(0, 0x01, 0, 0), 0);
	read(0);
	first = claims[0].count;
	registers[COUNTER] += 100;
	KUNIT_ASSERT_EQ(test, add(1, 0x36, 0, 0), 0);
	EXPECT_U64(test, registers[SELECT], 0x400036);
	registers[COUNTER + 1] += 20;
	read(0);
	EXPECT_U64(test, claims[0].count - first, 120);
	EXPECT_U64(test, bank.generation, 0);
	expect_as_found(test);
}

static void yields_to_a_thief_and_resumes(struct kunit *test)
{
	start(&box);
	KUNIT_ASSERT_EQ(test, add(0, 0x0304, 0, 0), 0);
	KUNIT_EXPECT_TRUE(test, read(0));
	registers[SELECT] = KPCM_ENABLE | 0x77;
	writes = 0;
	KUNIT_EXPECT_FALSE(test, read(0));
	KUNIT_EXPECT_FALSE(test, read(0));
	EXPECT_U64(test, writes, 0);

	registers[SELECT] = 0x77;
	KUNIT_EXPECT_TRUE(test, read(0));
	KUNIT_EXPECT_NE(test, bank.generation, claims[0].generation);
	EXPECT_U64(test, registers[SELECT], 0x400304);
	before[SELECT] = 0x77;
	expect_as_found(test);
}

static void leaves_a_thiefs_registers_alone(struct kunit *test)
{
	start(&box);
	KUNIT_ASSERT_EQ(test, add(0, 0x0304, 0, 0), 0);
	KUNIT_ASSERT_EQ(test, add(1, 0x0c04, 0, 0), 0);
	registers[SELECT] = KPCM_ENABLE | 0x77;
	before[SELECT] = KPCM_ENABLE | 0x77;
	/* Freezing the box again would stop the thief's counter. */
	before[GATE] = 0x10000;
	expect_as_found(test);
}

static void reads_back_what_it_wrote(struct kunit *test)
{
	start(&box);
	stuck = SELECT;
	KUNIT_EXPECT_EQ(test, add(0, 0x0304, 0, 0), -EOPNOTSUPP);
	expect_as_found(test);
}

static void programs_a_core(struct kunit *test)
{
	start(&core);
	KUNIT_EXPECT_EQ(test, add(0, 0x00c0, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, add(1, 0x0300, 0, PCM_EVENT_EXCLUDE_KERNEL), 0);
	KUNIT_EXPECT_EQ(test, add(2, 0x412e, 0, PCM_EVENT_EXCLUDE_USER), 0);
	KUNIT_EXPECT_EQ(test, add(3, 0x0400, 0, 0), -EOPNOTSUPP);
	EXPECT_U64(test, registers[0x38d], 0x203);
	EXPECT_U64(test, registers[0x186], 0x42412e);
	EXPECT_U64(test, registers[0x38f], 0x500000001);
	expect_as_found(test);
}

static void shares_out_the_offcore_registers(struct kunit *test)
{
	start(&core);
	KUNIT_EXPECT_EQ(test, add(0, 0x01b7, 0x11, 0), 0);
	KUNIT_EXPECT_EQ(test, add(1, 0x01b7, 0x22, 0), 0);
	KUNIT_EXPECT_EQ(test, add(2, 0x01b7, 0x33, 0), -ENOSPC);
	EXPECT_U64(test, registers[0x187], 0x4301bb);
	EXPECT_U64(test, registers[0x1a7], 0x22);
	expect_as_found(test);
}

static void a_paired_event_takes_an_even_counter(struct kunit *test)
{
	start(&core);
	KUNIT_EXPECT_EQ(test, add(0, 0x00c4, 0, 0), 0);
	KUNIT_EXPECT_EQ(test, add(1, 0xff03, 0, 0), 0);
	EXPECT_U64(test, registers[0x186], 0x43ff03);
	EXPECT_U64(test, registers[0x187], 0xf004000ff);
	EXPECT_U64(test, registers[0x188], 0x4300c4);
	expect_as_found(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(programs_a_box_and_restores_it),
	KUNIT_CASE(refuses_a_busy_box_untouched),
	KUNIT_CASE(refuses_what_does_not_fit),
	KUNIT_CASE(an_event_keeps_its_count_when_moved),
	KUNIT_CASE(yields_to_a_thief_and_resumes),
	KUNIT_CASE(leaves_a_thiefs_registers_alone),
	KUNIT_CASE(reads_back_what_it_wrote),
	KUNIT_CASE(programs_a_core),
	KUNIT_CASE(shares_out_the_offcore_registers),
	KUNIT_CASE(a_paired_event_takes_an_even_counter),
	{}
};

struct kunit_suite kpcm_bank_suite = { .name = "direct", .test_cases = cases };
