package dev.flinkps.cli;

import java.net.URI;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** The local disk under another scheme, which only Flink's file systems can reach. */
public final class OtherFileSystem implements FileSystemFactory {
    static final String SCHEME = "other";

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public org.apache.flink.core.fs.FileSystem create(URI unused) {
        return new LocalFileSystem() {
            @Override
            public URI getUri() {
                return URI.create(SCHEME + ":///");
            }
        };
    }
}
