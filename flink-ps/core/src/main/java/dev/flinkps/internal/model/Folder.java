package dev.flinkps.internal.model;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The few file operations that a model directory needs, on any file system. Names are relative and use slashes. */
public interface Folder {
    boolean exists(String name) throws IOException;

    InputStream open(String name) throws IOException;

    /** Writes a new file durably, creating folders as needed. */
    void write(String name, byte[] content) throws IOException;

    /** Writes a file so that readers see its old content or its new, and nothing between. */
    void replace(String name, byte[] content) throws IOException;

    /** The names of the files in a subfolder, with that folder's name in front. */
    List<String> list(String subfolder) throws IOException;

    void delete(String name) throws IOException;

    /** The path of the folder, for messages. */
    String location();
}
