# For promtool test rules. Each alert is quiet on a healthy series, and fires on a broken one.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_column_recordsWithNew{job_name="j", column="slot"}'
        values: _x60 1+10x60 601+0x200
    alert_rule_test:
      - {alertname: FlinkPsNewColumn, eval_time: 50m, exp_alerts: []}
      - {alertname: FlinkPsNewColumn, eval_time: 4h, exp_alerts: []}
      - alertname: FlinkPsNewColumn
        eval_time: 65m
        exp_alerts:
          - exp_labels: {job_name: j, column: slot, severity: info}
            exp_annotations:
              summary: The records have a new column slot. Resume with a kind for it, or ignore it.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_column_missingShare{column="price"}'
        values: 0.05+0x60 1+0x60
      - series: 'flink_taskmanager_job_task_operator_ps_column_usualMissingShare{column="price"}'
        values: 0.04+0x120
      - series: 'flink_taskmanager_job_task_operator_ps_column_missingShare{column="coupon"}'
        values: 0.9+0x120
    alert_rule_test:
      - {alertname: FlinkPsColumnMissing, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsColumnMissing
        eval_time: 75m
        exp_alerts:
          - exp_labels: {column: price, severity: warning}
            exp_annotations:
              summary: Many examples lack the column price, which nearly all of the first had.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_column_unknownShare{column="user"}'
        values: 0.1+0x60 0.9+0x60
      - series: 'flink_taskmanager_job_task_operator_ps_column_unknownShare{column="session"}'
        values: 0.95+0x120
    alert_rule_test:
      - {alertname: FlinkPsUnknownValues, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsUnknownValues
        eval_time: 75m
        exp_alerts:
          - exp_labels: {column: user, severity: warning}
            exp_annotations:
              summary: Far more values of the column user are unknown than before.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_meanPrediction'
        values: 0.05+0x120
      - series: 'flink_taskmanager_job_task_operator_ps_meanLabel'
        values: 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0.03 0.07 0+0x60
    alert_rule_test:
      - {alertname: FlinkPsRateIsOff, eval_time: 59m, exp_alerts: []}
      - alertname: FlinkPsRateIsOff
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The predicted rate is more than a quarter off the actual one.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_newestHeldBack'
        values: 0+0x10 1+0x5 0+0x40 1+0x60
    alert_rule_test:
      - {alertname: FlinkPsVersionsHeldBack, eval_time: 16m, exp_alerts: []}
      - alertname: FlinkPsVersionsHeldBack
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A gate or a rollback holds the newest version back. flink-ps inspect says why.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_join_silent_seconds'
        values: 0+0x60 0+60x60
    alert_rule_test:
      - {alertname: FlinkPsLabelsSilent, eval_time: 65m, exp_alerts: []}
      - alertname: FlinkPsLabelsSilent
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The labels' time stands still, so impressions wait and are not learned.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_ps_deadLetters{job_name="j"}'
        values: 0+5x60 300+500x60
    alert_rule_test:
      - {alertname: FlinkPsDeadLetters, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsDeadLetters
        eval_time: 70m
        exp_alerts:
          - exp_labels: {job_name: j, severity: warning}
            exp_annotations:
              summary: Over a thousand records in ten minutes were not learned.
  - interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_deserializer_ps_registryWaitSeconds'
        values: 0+0x60 0+60x60
    alert_rule_test:
      - {alertname: FlinkPsRegistryDown, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsRegistryDown
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The job waits for its schema registry.
  - interval: 1m
    input_series:
      - series: 'flinkps_model_ready'
        values: 0+0x2 1+0x60 0+0x60
    alert_rule_test:
      - {alertname: FlinkPsNotReady, eval_time: 2m, exp_alerts: []}
      - alertname: FlinkPsNotReady
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The server has no model.
  - interval: 1m
    input_series:
      - series: 'flinkps_model_age_seconds'
        values: 10+0x30 10+60x90
    alert_rule_test:
      - {alertname: FlinkPsModelIsStale, eval_time: 60m, exp_alerts: []}
      - alertname: FlinkPsModelIsStale
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The served version is over an hour old.
  - interval: 1m
    input_series:
      - series: 'flinkps_features_age_seconds'
        values: 20+0x30 20+60x90
    alert_rule_test:
      - {alertname: FlinkPsFeaturesAreStale, eval_time: 40m, exp_alerts: []}
      - alertname: FlinkPsFeaturesAreStale
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The served features are over a quarter of an hour old.
  - interval: 1m
    input_series:
      - series: 'flinkps_sampled_records_total'
        values: 0+100x120
      - series: 'flinkps_sampled_missing_values_total{column="price"}'
        values: 0+2x60 120+100x60
    alert_rule_test:
      - {alertname: FlinkPsRequestsLackColumn, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsRequestsLackColumn
        eval_time: 80m
        exp_alerts:
          - exp_labels: {column: price, severity: warning}
            exp_annotations:
              summary: Many requests lack the column price, which training nearly always had.
  - interval: 1m
    input_series:
      - series: 'flinkps_sampled_values_total{column="user"}'
        values: 0+100x120
      - series: 'flinkps_sampled_unknown_values_total{column="user"}'
        values: 0+10x60 600+90x60
    alert_rule_test:
      - {alertname: FlinkPsRequestsHaveUnknownValues, eval_time: 55m, exp_alerts: []}
      - alertname: FlinkPsRequestsHaveUnknownValues
        eval_time: 80m
        exp_alerts:
          - exp_labels: {column: user, severity: warning}
            exp_annotations:
              summary: Far more of the requests' values of the column user are unknown than before.
