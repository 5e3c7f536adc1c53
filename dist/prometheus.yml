# SPDX-License-Identifier: LGPL-2.1-or-later
# For "kpcm serve" and pcm-sensor-server. A host that is scraped from elsewhere
# needs KPCM_LISTEN set in /etc/default/kpcm.

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: kpcm
    # Whole seconds, since the exporter samples once a second.
    scrape_interval: 15s
    static_configs:
      - targets:
          - 127.0.0.1:9738
