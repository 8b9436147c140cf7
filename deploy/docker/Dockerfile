# Flink with the job jar. From the root of the checkout:
#   mvn -DskipTests package && docker build -f deploy/docker/Dockerfile -t flink-ps examples/target
ARG FLINK_IMAGE=flink:2.1.0-java17
FROM ${FLINK_IMAGE}

# Application mode puts usrlib on the job's class path.
COPY --chown=flink:flink flink-ps-job.jar flink-ps-tools.jar /opt/flink/usrlib/

# A volume that is mounted here takes over this owner. Images from Flink 2.2 on run as flink, who cannot write to /.
USER root
RUN mkdir /data && chown flink:flink /data
USER flink
