# Example Prometheus alerts for a fleet that is scraped as the job "spindle".
groups:
  - name: spindle
    rules:
      - alert: SpindleDown
        expr: up{job="spindle"} == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: SpindleSensorDown
        expr: spindle_source_up == 0
        for: 30s
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} is getting no samples"}
      - alert: SpindleRecordingFailing
        expr: spindle_recording_failing == 1
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} cannot write its recording"}
      - alert: SpindleElectrodeFault
        expr: spindle_electrode_fault == 1
        for: 1m
        labels: {severity: warn}
        annotations: {summary: "{{ $labels.name }} on {{ $labels.instance }} is off, flat or railed"}
      - alert: SpindleDrift
        expr: avg_over_time(spindle_health{health="drift"}[10m]) > 0.5
        for: 5m
        labels: {severity: warn}
        annotations: {summary: "{{ $labels.instance }} sees a signal unlike its model's training data"}
      - alert: SpindleLosingSamples
        expr: rate(spindle_lost_frames_total[5m]) > 0.01 * rate(spindle_frames_total[5m])
        labels: {severity: warn}
        annotations: {summary: "{{ $labels.instance }} is losing over 1 % of its samples"}
      - alert: SpindleDiskFilling
        expr: predict_linear(spindle_disk_free_bytes[1h], 12 * 3600) < 0 and spindle_recording == 1
        for: 10m
        labels: {severity: warn}
        annotations: {summary: "{{ $labels.instance }} will fill its disk within 12 hours"}
      - alert: SpindleModelRefused
        expr: spindle_model_file_refused == 1
        for: 1m
        labels: {severity: warn}
        annotations: {summary: "{{ $labels.instance }} is still on its old model"}
