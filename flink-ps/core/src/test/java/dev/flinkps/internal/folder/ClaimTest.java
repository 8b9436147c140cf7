package dev.flinkps.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A holder reads the file of a rival that keeps rewriting it. */
class ClaimTest {
    @TempDir
    Path directory;

    private int failingReads;

    private Claim heldBesideARival(boolean rivalHolds) throws Exception {
        Folder local = new LocalFolder(directory);
        Folder store = (Folder) Proxy.newProxyInstance(
                Folder.class.getClassLoader(), new Class<?>[] {Folder.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("open") && failingReads > 0) {
                        failingReads--;
                        throw new IOException("Change reported by S3 during open");
                    }
                    return method.invoke(local, arguments);
                });
        Claim claim = Claim.take(store, "model", "healthy", () -> {});
        local.write(
                ".claim-model-rival",
                SealedJson.JSON.writeValueAsBytes(new Claim.Note("rival", "elsewhere", 1, rivalHolds, 0)));
        return claim;
    }

    @Test
    void readsThatMeetARewriteDoNotFailTheHolder() throws Exception {
        Claim claim = heldBesideARival(false);
        failingReads = 3;
        claim.requireHeld();
        assertThat(failingReads).isZero();
    }

    @Test
    void failedReadsHideNoOtherHolder() throws Exception {
        Claim claim = heldBesideARival(true);
        failingReads = 3;
        assertThatThrownBy(claim::requireHeld).hasMessageContaining("lost its claim");
        failingReads = Integer.MAX_VALUE;
        assertThatThrownBy(claim::requireHeld).hasMessageContaining("Change reported");
    }
}
