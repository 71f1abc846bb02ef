# Each alert is quiet in five sound minutes, and fires in five faulty ones.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 15s
tests:
  - interval: 15s
    input_series:
      - { series: 'up{job="emberline",instance="a"}', values: 1x20 0x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineDown }
      - eval_time: 10m
        alertname: EmberlineDown
        exp_alerts:
          - exp_labels: { job: emberline, instance: a, severity: page }
            exp_annotations: { summary: "a does not answer, or refuses the scraper's token." }
  - interval: 15s
    input_series:
      - { series: 'emberline_ticks_slipped_total{stage="a"}', values: 0x20 0+30x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineTicksSlipping }
      - eval_time: 10m
        alertname: EmberlineTicksSlipping
        exp_alerts:
          - exp_labels: { stage: a, severity: page }
            exp_annotations: { summary: "Stage a cannot keep up. See its costliest effects on the dashboard." }
  - interval: 15s
    input_series:
      - { series: 'emberline_tick_seconds_sum{stage="a"}', values: 0+1x20 34+14x20 }
      - { series: 'emberline_tick_seconds_count{stage="a"}', values: 0+900x41 }
      - { series: 'emberline_tick_budget_seconds{stage="a"}', values: 0.0167x41 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineNearTickBudget }
      - eval_time: 10m
        alertname: EmberlineNearTickBudget
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Ticks of stage a take over three quarters of their period." }
  - interval: 15s
    input_series:
      - { series: 'emberline_events_refused_total{stage="a"}', values: 0+1x20 60+60x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineEventsRefused }
      - eval_time: 10m
        alertname: EmberlineEventsRefused
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Stage a refuses events. See its refusals on the dashboard." }
  - interval: 15s
    input_series:
      - { series: 'emberline_tripwires_total{stage="a"}', values: 0x30 1x10 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineTripwires }
      - eval_time: 10m
        alertname: EmberlineTripwires
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Draws of stage a are being dropped. See the dashboard's tripwires." }
  - interval: 15s
    input_series:
      - { series: 'emberline_emitters_shed{stage="a"}', values: 0x20 4x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineShedding }
      - eval_time: 10m
        alertname: EmberlineShedding
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Stage a is over its budget of particles, memory or tick time." }
  - interval: 15s
    input_series:
      - { series: 'emberline_particles_shed_total{stage="a"}', values: 0x20 0+900x20 }
      - { series: 'emberline_tick_running_seconds{stage="a"}', values: 0.01x20 0+15x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineShedding }
      - { eval_time: 5m, alertname: EmberlineStageStuck }
      - eval_time: 10m
        alertname: EmberlineShedding
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Stage a is over its budget of particles, memory or tick time." }
      - eval_time: 10m
        alertname: EmberlineStageStuck
        exp_alerts:
          - exp_labels: { stage: a, severity: page }
            exp_annotations: { summary: "Stage a is stuck in one tick." }
  - interval: 15s
    input_series:
      - { series: 'emberline_troubles{instance="a"}', values: 0x20 1x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineKeysUnreadable }
      - eval_time: 10m
        alertname: EmberlineKeysUnreadable
        exp_alerts:
          - exp_labels: { instance: a, severity: page }
            exp_annotations: { summary: "a cannot read its keys or its certificate, and still uses the old ones." }
  - interval: 15s
    input_series:
      - { series: 'emberline_resyncs_total{stage="a"}', values: 0+0.25x20 9+4x20 }
      - { series: 'emberline_views{stage="a"}', values: 100x41 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineResyncs }
      - eval_time: 10m
        alertname: EmberlineResyncs
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Many viewers of stage a fall behind. Check the daemon's uplink." }
  - interval: 15s
    input_series:
      - { series: 'emberline_recorded_ticks_lost_total{stage="a"}', values: 0x30 90x10 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineRecordingLoss }
      - eval_time: 10m
        alertname: EmberlineRecordingLoss
        exp_alerts:
          - exp_labels: { stage: a, severity: page }
            exp_annotations: { summary: "The recording of stage a has a gap. Check the disk." }
  - interval: 15s
    input_series:
      - { series: 'emberline_limits_reached_total{limit="a"}', values: 0x20 0+3x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineLimitReached }
      - eval_time: 10m
        alertname: EmberlineLimitReached
        exp_alerts:
          - exp_labels: { limit: a, severity: warning }
            exp_annotations: { summary: "Peers keep reaching the limit a." }
  - interval: 15s
    input_series:
      - { series: 'emberline_relay_connected{instance="a"}', values: 1x20 0x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineRelayDisconnected }
      - eval_time: 10m
        alertname: EmberlineRelayDisconnected
        exp_alerts:
          - exp_labels: { instance: a, severity: page }
            exp_annotations: { summary: "a cannot reach NATS." }
  - interval: 15s
    input_series:
      - { series: 'emberline_relay_lag_seconds{stage="a"}', values: 0.002x20 3x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: EmberlineRelayLag }
      - eval_time: 10m
        alertname: EmberlineRelayLag
        exp_alerts:
          - exp_labels: { stage: a, severity: warning }
            exp_annotations: { summary: "Stage a reaches an edge late, or the machines' clocks differ." }
