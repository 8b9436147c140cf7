# Learns online from a generated click stream. From the root of the checkout:
#   mvn -DskipTests package && docker compose -f deploy/docker/compose.yaml up --build
# Flink's web UI is then at http://localhost:8081.
name: flink-ps

x-flink: &flink
  build:
    context: ../../examples/target
    dockerfile: ../../deploy/docker/Dockerfile
  volumes:
    - data:/data
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 1
      taskmanager.memory.process.size: 2g
      taskmanager.network.memory.buffer-debloat.enabled: true

services:
  kafka:
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_NUM_PARTITIONS: 3
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      # It passes once the input topic exists, which train insists on.
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --create, --if-not-exists, --topic, clicks]
      interval: 10s
      timeout: 20s
      retries: 12

  clicks:
    <<: *flink
    entrypoint: [java, -cp, "/opt/flink/usrlib/*:/opt/flink/lib/*", dev.flinkps.cli.Main]
    command: [generate, "--output=kafka://kafka:9092/clicks", --rows=100000000, --rate=1000]
    depends_on:
      kafka:
        condition: service_healthy

  jobmanager:
    <<: *flink
    command:
      - standalone-job
      - --job-classname
      - dev.flinkps.cli.JobMain
      - train
      - --data=kafka://kafka:9092/clicks
      - --predictions=kafka://kafka:9092/predictions
      - --dead-letters=kafka://kafka:9092/dead-letters
      - --publish=/data/versions
      - --output=/data/model
      - --checkpoint-dir=/data/checkpoints
      - --resume
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      kafka:
        condition: service_healthy

  taskmanager:
    <<: *flink
    command: [taskmanager]
    scale: 2
    depends_on:
      - jobmanager

volumes:
  data:
