/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The memory that pcm-daemon shares with its clients, in version 2.0.0 of Intel
 * PCM's layout. Online CPUs and sockets are packed from index 0. A missing
 * value is NaN or, if it is a whole number, 0.
 */
#ifndef PCM_SHARED_H
#define PCM_SHARED_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SHARED_VERSION "2.0.0"
#define SHARED_ID_FILE "/tmp/opcm-daemon-shm-id"
#define SHARED_CPUS 4096
#define SHARED_SOCKETS 256
#define SHARED_CHANNELS 12
#define SHARED_LINKS 1024
#define SHARED_NO_HEADROOM INT32_MIN

#define LINE __attribute__((aligned(64)))

struct shared_system {
	uint32_t nr_cpus, nr_online_cpus;
	uint32_t nr_sockets, nr_online_sockets;
	uint32_t nr_links; /* of a socket */
} LINE;

struct shared_optional {
	bool available;
	uint64_t value;
};

struct shared_cpu {
	uint64_t cpu;
	int32_t socket;
	double ipc;
	uint64_t cycles, instructions;
	double exec, freq, afreq;
	uint64_t l3_misses, l3_references, l2_misses;
	double l3_hit, l2_hit, l3_mpi, l2_mpi;
	struct shared_optional l3_occupancy, local_bandwidth, remote_bandwidth;
	uint64_t local_accesses, remote_accesses;
	int32_t headroom;
} LINE;

struct shared_cores {
	struct shared_cpu cpus[SHARED_CPUS];
	bool has_energy;
	double joules[SHARED_SOCKETS] LINE;
} LINE;

/* Bandwidths are in 10^6 bytes a second. An unused channel has -1. */
struct shared_channel {
	float read, write, total;
} LINE;

struct shared_bandwidth {
	float read, write, pmm_read, pmm_write, total;
};

struct shared_memory_socket {
	uint64_t socket;
	struct shared_channel channels[SHARED_CHANNELS];
	uint32_t nr_channels;
	struct shared_bandwidth bandwidth;
	float dram_share;
	double joules;
} LINE;

struct shared_memory {
	struct shared_memory_socket sockets[SHARED_SOCKETS];
	struct shared_bandwidth system LINE;
	bool has_energy LINE;
	bool has_pmm;
} LINE;

struct shared_link {
	uint64_t bytes;
	double share;
} LINE;

struct shared_link_socket {
	uint64_t socket;
	struct shared_link links[SHARED_LINKS];
	uint64_t bytes;
} LINE;

struct shared_links {
	struct shared_link_socket in[SHARED_SOCKETS];
	uint64_t bytes_in;
	struct shared_link_socket out[SHARED_SOCKETS];
	uint64_t bytes_out;
	bool has_in, has_out;
} LINE;

/* An update is under way while begin_tsc is above end_tsc. */
struct shared_state {
	char version[12];
	uint64_t begin_tsc;
	uint64_t time_ns; /* CLOCK_MONOTONIC_RAW */
	uint64_t update_cycles;
	uint32_t period_ms;
	struct shared_system system;
	struct shared_cores cores;
	struct shared_memory memory;
	struct shared_links links;
	uint64_t end_tsc;
} LINE;

static_assert(sizeof(void *) < 8 || sizeof(struct shared_state) == 34638336,
	      "Intel's layout");

#endif /* PCM_SHARED_H */
