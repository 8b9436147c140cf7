package dev.flinkps.internal.folder;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The few file operations that a model directory needs, on any file system. Names are relative and use slashes. */
public interface Folder {
    /** The name of what a {@link #replace} that was cut short may leave behind. */
    Pattern TEMPORARY = Pattern.compile(".+\\.json\\.[0-9a-f-]{36}\\.tmp");

    static String temporaryFor(String name) {
        return name + "." + UUID.randomUUID() + ".tmp";
    }

    static String nameIn(String subfolder, String file) {
        return subfolder.isEmpty() ? file : subfolder + "/" + file;
    }

    boolean exists(String name) throws IOException;

    InputStream open(String name) throws IOException;

    /** Fills the array from an offset on, as far as the file reaches, and holds nothing open afterwards. Returns the count. */
    int read(String name, long offset, byte[] into) throws IOException;

    /** Writes a new file durably, creating folders as needed. */
    void write(String name, byte[] content) throws IOException;

    /** Writes a file so that readers see its old content or its new, and nothing between. */
    void replace(String name, byte[] content) throws IOException;

    /** The names of the files in a subfolder, with that folder's name in front. The empty name is the folder itself. */
    List<String> list(String subfolder) throws IOException;

    void delete(String name) throws IOException;

    /** Deletes the folder itself if it holds nothing, where that can be done safely. */
    default void deleteIfEmpty() throws IOException {}

    /** The path of the folder, for messages. */
    String location();
}
