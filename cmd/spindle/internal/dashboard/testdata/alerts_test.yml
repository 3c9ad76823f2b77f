rule_files: [../../../../../docs/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'spindle_frames_total{instance="a"}', values: 0+15000x20}
      - {series: 'spindle_lost_frames_total{instance="a"}', values: 0x10 1000+1000x9}
      - {series: 'spindle_health{instance="a",health="drift"}', values: 0 1 0 0 0 1x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: SpindleLosingSamples, exp_alerts: []}
      - {eval_time: 9m, alertname: SpindleDrift, exp_alerts: []}
      - eval_time: 19m
        alertname: SpindleLosingSamples
        exp_alerts:
          - exp_labels: {instance: a, severity: warn}
            exp_annotations: {summary: a is losing over 1 % of its samples}
      - eval_time: 19m
        alertname: SpindleDrift
        exp_alerts:
          - exp_labels: {instance: a, health: drift, severity: warn}
            exp_annotations: {summary: a sees a signal unlike its model's training data}
