package dev.flinkps.flink.internal;

import java.security.SecureRandom;
import java.util.List;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Closes the loop of training by join: sends out the blocks that the owner in its slot posts to it. Its input keeps it alive. */
@SuppressWarnings("serial") // The mailbox is set after it has travelled.
final class JoinHead extends AbstractStreamOperator<JoinBlock> implements OneInputStreamOperator<String, JoinBlock> {
    private final String loop;
    private final int partitions;
    private final int heads;
    private transient long token;
    private transient boolean stopped;

    JoinHead(LoopSettings settings) {
        loop = settings.name;
        partitions = settings.workers;
        heads = settings.servers;
    }

    @Override
    public void open() {
        Parallelism.requirePlanned(getRuntimeContext(), heads, JoinGraph.PURPOSE);
        token = new SecureRandom().nextLong();
    }

    @Override
    public void processElement(StreamRecord<String> record) {
        String keepAlive = record.getValue();
        KeepAliveSource.requireOneForEach(keepAlive, loop, heads);
        MailboxExecutor mailbox = getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex());
        Feedback.JOIN_HEADS.register(
                String.valueOf(token),
                block -> Feedback.post(mailbox, true, () -> {
                    if (block.kind() == JoinBlock.Kind.END) {
                        KeepAliveSource.release(keepAlive);
                    } else if (!stopped) {
                        output.collect(new StreamRecord<>(block));
                    }
                }));
        int head = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        for (int partition = 0; partition < partitions; partition++) {
            output.collect(new StreamRecord<>(new JoinBlock(JoinBlock.Kind.START, partition, head, token, List.of())));
        }
    }

    @Override
    public void finish() {
        stopped = true;
    }

    @Override
    public void close() throws Exception {
        Feedback.JOIN_HEADS.remove(String.valueOf(token));
        super.close();
    }
}
