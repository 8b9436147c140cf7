# Online training under the Flink Kubernetes Operator. Put in your image (see deploy/docker), brokers and bucket.
# The operator owns checkpoints and restores here, so the job takes neither --checkpoint-dir nor --resume.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: flink-ps
spec:
  image: flink-ps
  flinkVersion: v2_1
  serviceAccount: flink
  flinkConfiguration:
    execution.checkpointing.dir: s3://my-bucket/flink-ps/checkpoints
    execution.checkpointing.savepoint-dir: s3://my-bucket/flink-ps/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: s3://my-bucket/flink-ps/ha
    taskmanager.numberOfTaskSlots: "2"
    taskmanager.network.memory.buffer-debloat.enabled: "true"
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          env:
            # The name must be that of the jar in the image's opt folder.
            - name: ENABLE_BUILT_IN_PLUGINS
              value: flink-s3-fs-presto-2.1.0.jar
  jobManager:
    resource:
      cpu: 1
      memory: 2048m
  taskManager:
    resource:
      cpu: 2
      memory: 4096m
  job:
    jarURI: local:///opt/flink/usrlib/flink-ps-job.jar
    entryClass: dev.flinkps.cli.JobMain
    # Change --workers and --servers to rescale. Leave the operator's autoscaler off.
    args:
      - train
      - --data=kafka://kafka:9092/clicks
      - --predictions=kafka://kafka:9092/predictions
      - --dead-letters=kafka://kafka:9092/dead-letters
      - --output=s3://my-bucket/flink-ps/model
      - --overwrite
      - --workers=4
      - --servers=4
      - --cache-memory=256m
      - --evict-after=30d
    parallelism: 4
    upgradeMode: savepoint
