# SPDX-License-Identifier: LGPL-2.1-or-later
# Examples for "kpcm serve". Fit the thresholds to your machines.

groups:
  - name: kpcm
    rules:
      - alert: KpcmDown
        expr: up{job="kpcm"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: KpcmCountersContended
        expr: min by (instance) (kpcm_coverage_ratio) < 0.5
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} counts for less than half of the time"

      - alert: KpcmLosingSamples
        expr: >
          rate(kpcm_lost_samples_total[5m])
          > 0.1 * rate(kpcm_samples_total[5m])
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} cannot keep its period"

      - alert: ProcessorHot
        expr: kpcm_socket_temperature_celsius > 90
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Socket {{ $labels.socket }} of {{ $labels.instance }} is over 90 C"

      # Memory that is fitted unevenly loses most of its bandwidth.
      - alert: MemoryChannelsUneven
        expr: >
          max by (instance, socket) (rate(kpcm_unit_memory_read_bytes_total[5m]))
          > 2 * avg by (instance, socket) (rate(kpcm_unit_memory_read_bytes_total[5m]) > 1e6)
          > 1e9
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "A channel of socket {{ $labels.socket }} of {{ $labels.instance }} has twice the mean load"

      # This needs -I 10ms. The bound must be one of the histogram's.
      - alert: MemoryBandwidthBursts
        expr: >
          1 - rate(kpcm_socket_burst_memory_bytes_per_second_bucket{le="9.6e+10"}[5m])
          / ignoring (le) rate(kpcm_socket_burst_memory_bytes_per_second_count[5m])
          > 0.01
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "Socket {{ $labels.socket }} of {{ $labels.instance }} passes 96 GB/s for over 1% of the time"
