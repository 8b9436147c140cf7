# Alert rules for a job, whose metrics come from Flink's Prometheus reporter, and for flink-ps serve.
groups:
  - name: flink-ps training
    rules:
      - alert: FlinkPsNewColumn
        # A gauge that has just appeared has no earlier value to rise from.
        expr: |
          sum by (job_name, column) (flink_taskmanager_job_task_operator_ps_column_recordsWithNew)
            unless sum by (job_name, column) (flink_taskmanager_job_task_operator_ps_column_recordsWithNew)
              == sum by (job_name, column) (flink_taskmanager_job_task_operator_ps_column_recordsWithNew offset 1h)
        labels: {severity: info}
        annotations:
          summary: The records have a new column {{ $labels.column }}. Resume with a kind for it, or ignore it.
      - alert: FlinkPsColumnMissing
        expr: |
          flink_taskmanager_job_task_operator_ps_column_missingShare
            - flink_taskmanager_job_task_operator_ps_column_usualMissingShare > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Many examples lack the column {{ $labels.column }}, which nearly all of the first had.
      - alert: FlinkPsUnknownValues
        # Some columns always bring new ids, so each is compared with its own past.
        expr: |
          flink_taskmanager_job_task_operator_ps_column_unknownShare
            - avg_over_time(flink_taskmanager_job_task_operator_ps_column_unknownShare[6h] offset 30m) > 0.3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Far more values of the column {{ $labels.column }} are unknown than before.
      - alert: FlinkPsRateIsOff
        # One window has too few clicks to go by.
        expr: |
          avg_over_time(flink_taskmanager_job_task_operator_ps_meanPrediction[30m])
            / avg_over_time(flink_taskmanager_job_task_operator_ps_meanLabel[30m]) > 1.25
          or avg_over_time(flink_taskmanager_job_task_operator_ps_meanPrediction[30m])
            / avg_over_time(flink_taskmanager_job_task_operator_ps_meanLabel[30m]) < 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The predicted rate is more than a quarter off the actual one.
      - alert: FlinkPsVersionsHeldBack
        expr: flink_taskmanager_job_task_operator_ps_newestHeldBack == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A gate or a rollback holds the newest version back. flink-ps inspect says why.
      - alert: FlinkPsLabelsSilent
        expr: flink_taskmanager_job_task_operator_ps_join_silent_seconds > 600
        labels: {severity: critical}
        annotations:
          summary: The labels' time stands still, so impressions wait and are not learned.
      - alert: FlinkPsDeadLetters
        expr: sum by (job_name) (delta(flink_taskmanager_job_task_operator_ps_deadLetters[10m])) > 1000
        labels: {severity: warning}
        annotations:
          summary: Over a thousand records in ten minutes were not learned.
      - alert: FlinkPsRegistryDown
        expr: flink_taskmanager_job_task_operator_deserializer_ps_registryWaitSeconds > 60
        labels: {severity: critical}
        annotations:
          summary: The job waits for its schema registry.
  - name: flink-ps serving
    rules:
      - alert: FlinkPsNotReady
        expr: flinkps_model_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The server has no model.
      - alert: FlinkPsModelIsStale
        expr: flinkps_model_age_seconds > 3600
        labels: {severity: warning}
        annotations:
          summary: The served version is over an hour old.
      - alert: FlinkPsFeaturesAreStale
        expr: flinkps_features_age_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The served features are over a quarter of an hour old.
      - alert: FlinkPsRequestsLackColumn
        expr: |
          rate(flinkps_sampled_missing_values_total[10m])
            / ignoring (column) group_left rate(flinkps_sampled_records_total[10m]) > 0.4
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Many requests lack the column {{ $labels.column }}, which training nearly always had.
      - alert: FlinkPsRequestsHaveUnknownValues
        expr: |
          rate(flinkps_sampled_unknown_values_total[10m]) / rate(flinkps_sampled_values_total[10m])
            - rate(flinkps_sampled_unknown_values_total[6h] offset 30m) / rate(flinkps_sampled_values_total[6h] offset 30m)
            > 0.3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Far more of the requests' values of the column {{ $labels.column }} are unknown than before.
