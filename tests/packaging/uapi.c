// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's ABI, as programs already built know it. A line here never
 * changes, but for a structure's size and ioctl when it grows at its end.
 */
#include <linux/pcm.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define SIZE(type, size) VALUE(sizeof(struct type), size)
#define FIELD(type, field, offset, size)                                     \
	_Static_assert(__builtin_offsetof(struct type, field) == (offset) && \
			       sizeof(((struct type *)0)->field) == (size),  \
		       #type "." #field)

SIZE(pcm_event, 56);
FIELD(pcm_event, unit, 0, 32);
FIELD(pcm_event, config, 32, 8);
FIELD(pcm_event, config1, 40, 8);
FIELD(pcm_event, flags, 48, 4);
FIELD(pcm_event, box, 52, 4);

SIZE(pcm_params, 32);
FIELD(pcm_params, period_ns, 0, 8);
FIELD(pcm_params, batch_ns, 8, 8);
FIELD(pcm_params, flags, 16, 4);
FIELD(pcm_params, detail, 20, 4);
FIELD(pcm_params, engine, 24, 4);

SIZE(pcm_session_info, 32);
FIELD(pcm_session_info, start_ns, 0, 8);
FIELD(pcm_session_info, period_ns, 8, 8);
FIELD(pcm_session_info, nr_events, 16, 4);
FIELD(pcm_session_info, nr_values, 20, 4);
FIELD(pcm_session_info, batch, 24, 4);
FIELD(pcm_session_info, depth, 28, 4);

SIZE(pcm_start, 352);
FIELD(pcm_start, params, 0, 32);
FIELD(pcm_start, events, 32, 8);
FIELD(pcm_start, cpus, 40, 8);
FIELD(pcm_start, nr_events, 48, 4);
FIELD(pcm_start, event_size, 52, 4);
FIELD(pcm_start, nr_cpus, 56, 4);
FIELD(pcm_start, session, 64, 32);
FIELD(pcm_start, message, 96, 256);

SIZE(pcm_value, 40);
FIELD(pcm_value, total, 0, 8);
FIELD(pcm_value, time_ns, 8, 8);
FIELD(pcm_value, covered_ns, 16, 8);
FIELD(pcm_value, expected_ns, 24, 8);
FIELD(pcm_value, status, 32, 4);
FIELD(pcm_value, parts, 36, 4);

SIZE(pcm_sample, 32);
FIELD(pcm_sample, seq, 0, 8);
FIELD(pcm_sample, time_ns, 8, 8);
FIELD(pcm_sample, skipped, 16, 8);
FIELD(pcm_sample, flags, 24, 4);
FIELD(pcm_sample, nr_values, 28, 4);

SIZE(pcm_read, 40);
FIELD(pcm_read, buffer, 0, 8);
FIELD(pcm_read, size, 8, 8);
FIELD(pcm_read, after, 16, 8);
FIELD(pcm_read, dropped, 24, 8);
FIELD(pcm_read, count, 32, 4);
FIELD(pcm_read, flags, 36, 4);

SIZE(pcm_info, 96);
FIELD(pcm_info, abi_version, 0, 4);
FIELD(pcm_info, flags, 4, 4);
FIELD(pcm_info, tsc_khz, 8, 4);
FIELD(pcm_info, nr_sessions, 12, 4);
FIELD(pcm_info, nr_counters, 16, 4);
FIELD(pcm_info, nr_timers, 20, 4);
FIELD(pcm_info, memory_bytes, 24, 8);
FIELD(pcm_info, version, 32, 32);
FIELD(pcm_info, processor, 64, 32);

SIZE(pcm_cpu_info, 24);
FIELD(pcm_cpu_info, cpu, 0, 4);
FIELD(pcm_cpu_info, socket, 4, 4);
FIELD(pcm_cpu_info, die, 8, 4);
FIELD(pcm_cpu_info, l3, 12, 4);
FIELD(pcm_cpu_info, core, 16, 4);
FIELD(pcm_cpu_info, flags, 20, 4);

SIZE(pcm_unit_info, 88);
FIELD(pcm_unit_info, name, 0, 32);
FIELD(pcm_unit_info, config_mask, 32, 8);
FIELD(pcm_unit_info, config1_mask, 40, 8);
FIELD(pcm_unit_info, codes, 48, 8);
FIELD(pcm_unit_info, scope, 56, 4);
FIELD(pcm_unit_info, nr_boxes, 60, 4);
FIELD(pcm_unit_info, nr_counters, 64, 4);
FIELD(pcm_unit_info, nr_fixed, 68, 4);
FIELD(pcm_unit_info, engines, 72, 4);
FIELD(pcm_unit_info, engine, 76, 4);
FIELD(pcm_unit_info, nr_held, 80, 4);

SIZE(pcm_event_info, 80);
FIELD(pcm_event_info, event, 0, 56);
FIELD(pcm_event_info, error, 56, 4);
FIELD(pcm_event_info, engine, 60, 4);
FIELD(pcm_event_info, scope, 64, 4);
FIELD(pcm_event_info, traits, 68, 4);
FIELD(pcm_event_info, scale_mul, 72, 4);
FIELD(pcm_event_info, scale_div, 76, 4);

SIZE(pcm_value_info, 24);
FIELD(pcm_value_info, event, 0, 4);
FIELD(pcm_value_info, scope, 4, 4);
FIELD(pcm_value_info, socket, 8, 4);
FIELD(pcm_value_info, cpu, 12, 4);
FIELD(pcm_value_info, box, 16, 4);

SIZE(pcm_list, 24);
FIELD(pcm_list, items, 0, 8);
FIELD(pcm_list, kind, 8, 4);
FIELD(pcm_list, item_size, 12, 4);
FIELD(pcm_list, capacity, 16, 4);
FIELD(pcm_list, count, 20, 4);

VALUE(PCM_ENGINE_AUTO, 0);
VALUE(PCM_ENGINE_SHARED, 1);
VALUE(PCM_ENGINE_DIRECT, 2);
VALUE(PCM_ENGINE_FREE, 3);

VALUE(PCM_SCOPE_SYSTEM, 0);
VALUE(PCM_SCOPE_SOCKET, 1);
VALUE(PCM_SCOPE_DIE, 2);
VALUE(PCM_SCOPE_L3, 3);
VALUE(PCM_SCOPE_CORE, 4);
VALUE(PCM_SCOPE_CPU, 5);
VALUE(PCM_SCOPE_BOX, 6);

VALUE(PCM_MSR_TSC, 0);
VALUE(PCM_MSR_APERF, 1);
VALUE(PCM_MSR_MPERF, 2);
VALUE(PCM_MSR_PPERF, 3);
VALUE(PCM_MSR_SMI, 4);

VALUE(PCM_POWER_CORES, 1);
VALUE(PCM_POWER_PACKAGE, 2);
VALUE(PCM_POWER_DRAM, 3);
VALUE(PCM_POWER_GRAPHICS, 4);
VALUE(PCM_POWER_PLATFORM, 5);

VALUE(PCM_CORE_C1, 0);
VALUE(PCM_CORE_C3, 1);
VALUE(PCM_CORE_C6, 2);
VALUE(PCM_CORE_C7, 3);

VALUE(PCM_PKG_C2, 0);
VALUE(PCM_PKG_C3, 1);
VALUE(PCM_PKG_C6, 2);
VALUE(PCM_PKG_C7, 3);
VALUE(PCM_PKG_C8, 4);
VALUE(PCM_PKG_C9, 5);
VALUE(PCM_PKG_C10, 6);

VALUE(PCM_THERMAL_TEMPERATURE, 0);
VALUE(PCM_THERMAL_LIMIT, 1);
VALUE(PCM_THERMAL_THROTTLING, 2);

VALUE(PCM_LIST_CPUS, 0);
VALUE(PCM_LIST_UNITS, 1);
VALUE(PCM_LIST_EVENTS, 2);
VALUE(PCM_LIST_VALUES, 3);

VALUE(PCM_CMD_UNSPEC, 0);
VALUE(PCM_CMD_INFO, 1);
VALUE(PCM_CMD_LIST, 2);
VALUE(PCM_CMD_START, 3);
VALUE(PCM_CMD_STOP, 4);
VALUE(PCM_CMD_STREAMS, 5);
VALUE(PCM_CMD_SAMPLE, 6);

VALUE(PCM_A_UNSPEC, 0);
VALUE(PCM_A_INFO, 1);
VALUE(PCM_A_KIND, 2);
VALUE(PCM_A_ITEM_SIZE, 3);
VALUE(PCM_A_ITEMS, 4);
VALUE(PCM_A_PARAMS, 5);
VALUE(PCM_A_CPUS, 6);
VALUE(PCM_A_STREAM, 7);
VALUE(PCM_A_SESSION, 8);
VALUE(PCM_A_MESSAGE, 9);
VALUE(PCM_A_SAMPLE, 10);
VALUE(PCM_A_PART, 11);
VALUE(PCM_A_PARTS, 12);
VALUE(PCM_A_FIRST, 13);
VALUE(PCM_A_VALUES, 14);

VALUE(PCM_EVENT_EXCLUDE_USER, 0x1);
VALUE(PCM_EVENT_EXCLUDE_KERNEL, 0x2);
VALUE(PCM_EVENT_EXCLUDE_HOST, 0x4);
VALUE(PCM_EVENT_EXCLUDE_GUEST, 0x8);
VALUE(PCM_EVENT_ONE_BOX, 0x10);
VALUE(PCM_DETAIL_SOCKET, 0x1);
VALUE(PCM_DETAIL_CPU, 0x2);
VALUE(PCM_DETAIL_BOX, 0x4);
VALUE(PCM_SESSION_ON_DEMAND, 0x1);
VALUE(PCM_SESSION_THREAD, 0x2);
VALUE(PCM_SESSION_CHILDREN, 0x4);
VALUE(PCM_SESSION_ON_EXEC, 0x8);
VALUE(PCM_STATUS_TIME_SHARED, 0x1);
VALUE(PCM_STATUS_UNSUPPORTED, 0x2);
VALUE(PCM_STATUS_EXCLUDED, 0x4);
VALUE(PCM_STATUS_OFFLINE, 0x8);
VALUE(PCM_STATUS_LOST, 0x10);
VALUE(PCM_STATUS_LATE, 0x20);
VALUE(PCM_SAMPLE_PARTIAL, 0x1);
VALUE(PCM_SAMPLE_OUTGROWN, 0x2);
VALUE(PCM_READ_LATEST, 0x1);
VALUE(PCM_INFO_PERFMON, 0x1);
VALUE(PCM_INFO_ADMIN, 0x2);
VALUE(PCM_CPU_ONLINE, 0x1);
VALUE(PCM_CPU_ISOLATED, 0x2);
VALUE(PCM_CPU_EFFICIENCY, 0x4);
VALUE(PCM_TRAIT_LEVEL, 0x1);
VALUE(PCM_TRAIT_COARSE, 0x2);
VALUE(PCM_TRAIT_HOST_ONLY, 0x4);
VALUE(PCM_TRAIT_USER_ONLY, 0x8);
VALUE(PCM_IOC_INFO, 0x8060bc40);
VALUE(PCM_IOC_LIST, 0xc018bc41);
VALUE(PCM_IOC_START, 0xc160bc42);
VALUE(PCM_IOC_READ, 0xc028bc43);
VALUE(PCM_IOC_READ_NOW, 0xc028bc44);
VALUE(PCM_ABI_VERSION, 1);
VALUE(PCM_GENL_VERSION, 1);
VALUE(PCM_GENL_DATAGRAM_SIZE, 16000);
