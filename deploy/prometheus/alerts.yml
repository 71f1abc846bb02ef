groups:
  - name: emberline
    rules:
      - alert: EmberlineDown
        expr: up{job="emberline"} == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the scraper's token."
      - alert: EmberlineKeysUnreadable
        expr: emberline_troubles > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read its keys or its certificate, and still uses the old ones."
      - alert: EmberlineTicksSlipping
        expr: rate(emberline_ticks_slipped_total[1m]) > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "Stage {{ $labels.stage }} cannot keep up. See its costliest effects on the dashboard."
      - alert: EmberlineStageStuck
        expr: emberline_tick_running_seconds > 5
        labels: { severity: page }
        annotations:
          summary: "Stage {{ $labels.stage }} is stuck in one tick."
      - alert: EmberlineNearTickBudget
        expr: rate(emberline_tick_seconds_sum[2m]) / rate(emberline_tick_seconds_count[2m]) > 0.75 * emberline_tick_budget_seconds
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Ticks of stage {{ $labels.stage }} take over three quarters of their period."
      - alert: EmberlineEventsRefused
        expr: rate(emberline_events_refused_total[2m]) > 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Stage {{ $labels.stage }} refuses events. See its refusals on the dashboard."
      - alert: EmberlineTripwires
        expr: increase(emberline_tripwires_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Draws of stage {{ $labels.stage }} are being dropped. See the dashboard's tripwires."
      - alert: EmberlineShedding
        expr: emberline_emitters_shed > 0 or rate(emberline_particles_shed_total[1m]) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Stage {{ $labels.stage }} is over its budget of particles, memory or tick time."
      - alert: EmberlineResyncs
        expr: increase(emberline_resyncs_total[5m]) > 5 + 0.1 * emberline_views
        labels: { severity: warning }
        annotations:
          summary: "Many viewers of stage {{ $labels.stage }} fall behind. Check the daemon's uplink."
      - alert: EmberlineRecordingLoss
        expr: increase(emberline_recorded_ticks_lost_total[5m]) > 0
        labels: { severity: page }
        annotations:
          summary: "The recording of stage {{ $labels.stage }} has a gap. Check the disk."
      - alert: EmberlineLimitReached
        expr: rate(emberline_limits_reached_total[2m]) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Peers keep reaching the limit {{ $labels.limit }}."
      - alert: EmberlineRelayDisconnected
        expr: emberline_relay_connected == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot reach NATS."
      - alert: EmberlineRelayLag
        expr: emberline_relay_lag_seconds > 0.5
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "Stage {{ $labels.stage }} reaches an edge late, or the machines' clocks differ."
