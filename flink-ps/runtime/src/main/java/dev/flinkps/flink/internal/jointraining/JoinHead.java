package dev.flinkps.flink.internal.jointraining;

import dev.flinkps.flink.internal.JoinBlock;
import dev.flinkps.flink.internal.feedback.Feedback;
import dev.flinkps.flink.internal.feedback.KeepAliveSource;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.task.Parallelism;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Closes the loop of training by join: sends out the blocks that the owner in its slot posts to it. Its input keeps it alive. */
@SuppressWarnings("serial")
public // The mailbox is set after it has travelled.
final class JoinHead extends AbstractStreamOperator<JoinBlock> implements OneInputStreamOperator<String, JoinBlock> {
    private final String loop;
    private final int partitions;
    private final int heads;
    private String token = "";
    private transient boolean stopped;

    public JoinHead(LoopSettings settings) {
        loop = settings.name;
        partitions = settings.workers;
        heads = settings.servers;
    }

    @Override
    public void open() {
        Parallelism.requirePlanned(getRuntimeContext(), heads, JoinOwner.PURPOSE);
        token = UUID.randomUUID().toString();
    }

    @Override
    public void processElement(StreamRecord<String> record) {
        String keepAlive = record.getValue();
        KeepAliveSource.requireOneForEach(keepAlive, loop, heads);
        MailboxExecutor mailbox = getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex());
        Feedback.JOIN_HEADS.register(
                token,
                block -> Feedback.post(mailbox, true, () -> {
                    if (block.kind() == JoinBlock.Kind.END) {
                        KeepAliveSource.release(keepAlive);
                    } else if (!stopped) {
                        output.collect(new StreamRecord<>(block));
                    }
                }));
        int head = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        for (int partition = 0; partition < partitions; partition++) {
            output.collect(
                    new StreamRecord<>(JoinBlock.routing(JoinBlock.Kind.START, partition, head, List.of(), token)));
        }
    }

    @Override
    public void finish() {
        stopped = true;
    }

    @Override
    public void close() throws Exception {
        Feedback.JOIN_HEADS.remove(token);
        super.close();
    }
}
