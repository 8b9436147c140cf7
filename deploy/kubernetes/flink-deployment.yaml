# Online training under the Flink Kubernetes Operator. Put in your image (see deploy/docker), brokers and bucket.
# The operator owns checkpoints and restores here, so the job takes neither --checkpoint-dir nor --resume.
# Read the model from the published versions: --output is written only when the job is stopped with drain.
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
    execution.checkpointing.interval: 30s
    # The loop's worker, tail and keep-alive must keep one parallelism, so an autoscaler has to leave them alone.
    job.autoscaler.vertex.exclude.ids: 9505efc3738c050111851df17d83b60c;ea26eae7e5c47592096a557cfd91a7ef;7f922a32c35e69514b04891a8818a5e8
    taskmanager.numberOfTaskSlots: "2"
    taskmanager.network.memory.buffer-debloat.enabled: "true"
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          env:
            # The name must be that of the jar in the image's opt folder.
            - name: ENABLE_BUILT_IN_PLUGINS
              value: flink-s3-fs-hadoop-2.1.0.jar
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
    # Change --workers and --servers to rescale.
    args:
      - train
      - --data=kafka://kafka:9092/clicks
      - --predictions=kafka://kafka:9092/predictions
      - --dead-letters=kafka://kafka:9092/dead-letters
      - --publish=s3://my-bucket/flink-ps/versions
      - --publish-every=5min
      - --output=s3://my-bucket/flink-ps/model
      - --workers=4
      - --servers=4
      - --cache-memory=256m
      - --evict-after=30d
    parallelism: 4
    upgradeMode: savepoint
