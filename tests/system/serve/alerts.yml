# SPDX-License-Identifier: LGPL-2.1-or-later
# For "promtool test rules": host "bad" has every fault, and "good" none.
rule_files: [../../../dist/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="kpcm",instance="bad"}', values: 0x60}
      - {series: 'up{job="kpcm",instance="good"}', values: 1x60}
      - {series: 'kpcm_coverage_ratio{instance="bad"}', values: 0.4x60}
      - {series: 'kpcm_coverage_ratio{instance="good"}', values: 0.6x60}
      - {series: 'kpcm_samples_total{instance="bad"}', values: 0+50x60}
      - {series: 'kpcm_samples_total{instance="good"}', values: 0+59x60}
      - {series: 'kpcm_lost_samples_total{instance="bad"}', values: 0+10x60}
      - {series: 'kpcm_lost_samples_total{instance="good"}', values: 0+1x60}
      - {series: 'kpcm_socket_temperature_celsius{instance="bad"}', values: 95x60}
      - {series: 'kpcm_socket_temperature_celsius{instance="good"}', values: 85x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="bad",unit="0"}', values: 0+9e11x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="bad",unit="1"}', values: 0+1e11x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="bad",unit="2"}', values: 0+1e11x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="good",unit="0"}', values: 0+9e11x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="good",unit="1"}', values: 0x60}
      - {series: 'kpcm_unit_memory_read_bytes_total{instance="good",unit="2"}', values: 0x60}
      - {series: 'kpcm_socket_burst_memory_bytes_per_second_count{instance="bad"}', values: 0+6000x60}
      - {series: 'kpcm_socket_burst_memory_bytes_per_second_count{instance="good"}', values: 0+6000x60}
      - {series: 'kpcm_socket_burst_memory_bytes_per_second_bucket{instance="bad",le="9.6e+10"}', values: 0+5900x60}
      - {series: 'kpcm_socket_burst_memory_bytes_per_second_bucket{instance="good",le="9.6e+10"}', values: 0+5990x60}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: [{labels: '{instance="bad"}', value: 6}]
