package dev.flinkps.cli.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.PendingFile;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A report as one HTML file, with no script and nothing to fetch. */
public final class HtmlPage {
    private static final String START = "<!doctype html>\n<meta name=\"generator\" content=\"flink-ps\">\n";
    private static final String STYLE = """
            body { font: 15px system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
            h1 { font-size: 1.4rem; overflow-wrap: anywhere } h2 { font-size: 1rem; margin: 1rem 0 0 } p { color: #556 }
            dl { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem } dt { color: #556 } dd { margin: 0; font-size: 1.3rem }
            table { border-collapse: collapse } th, td { padding: .2rem 1rem .2rem 0; text-align: right } th:first-child { text-align: left; overflow-wrap: anywhere }
            main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 2rem }
            code { overflow-wrap: anywhere } small { margin-right: .7rem } svg { width: 100% } text { font-size: 12px; fill: #556 } line { stroke: #dde2e8 }
            polyline { fill: none; stroke: currentColor; stroke-width: 1.5 } circle { fill: currentColor }
            """;

    private HtmlPage() {}

    /** An earlier report is replaced, and any other file never. */
    public static void checkTarget(String option, Path file) throws IOException {
        Places.requireWritableFile(option, file);
        if (Files.exists(file) && Files.size(file) > 0) {
            try (InputStream in = Files.newInputStream(file)) {
                Require.that(
                        START.equals(new String(in.readNBytes(START.length()), UTF_8)),
                        option + ": " + file + " exists, and is not a report.");
            }
        }
    }

    /** The title is text, and the body HTML. */
    public static void write(Path file, String title, String body) throws IOException {
        String page = START
                + "<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n<title>"
                + escaped(title) + "</title><style>\n" + STYLE + "</style>\n<h1>" + escaped(title) + "</h1>\n" + body;
        PendingFile.replace(file, page.getBytes(UTF_8));
    }

    public static String escaped(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
