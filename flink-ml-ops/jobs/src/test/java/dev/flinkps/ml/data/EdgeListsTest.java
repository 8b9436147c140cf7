package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EdgeListsTest {
    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path folder;

    private List<String> edges(String text) throws IOException {
        List<String> edges = new ArrayList<>();
        NodePairs.at(Files.writeString(folder.resolve("edges"), text).toString())
                .forEachEdge((from, to) -> edges.add(from + "-" + to), warnings::add);
        return edges;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 2\n2 3",
                "1 2 5\n2 3 7",
                "1 2 0.5\n2 3",
                "1 2 # a note\n2 3",
                "1 2 {'weight': 3, 'colour': 'red'}\n2 3 {}",
                "u,v\n1,2\nu,v\n2,3",
                "a,b,weight\n1,2,4\n2,3,",
                "Id,Source,Target\n8,1,2\n9,2,3",
                ",u,v\n0,1,2\n1,2,3",
                "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 3"
            })
    void headersWeightsAndNotesAreLeftOutWithoutAWord(String text) throws IOException {
        assertThat(edges(text)).containsExactly("1-2", "2-3");
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 2 3 4\n2 5 6\n3 7 8",
                "1 2 3\n2 3\n3",
                "ann,bob,cy\nbob,cy,",
                "1: 2 3\n2: 3 4",
                "1\t2,3\n2\t3,4",
                "node,neighbours\n1,\"[2, 3]\""
            })
    void anAdjacencyListIsRefused(String text) {
        assertThatThrownBy(() -> edges(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("one edge on each line");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1 2 3 4\n2 3 4 5", "1 2 7\n1 3"})
    void whatMayBeAnAdjacencyListIsReadWithAWarning(String text) throws IOException {
        assertThat(edges(text)).hasSize(2);
        assertThat(warnings).singleElement().asString().contains("edges:1: ", "Is this an adjacency list?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"follower,followee\nann,bob\nbob,cy", "left,right,strength\nann,bob,1\nbob,cy,2"})
    void aLikelyHeaderAboveNamesIsLeftOutWithAWarning(String text) throws IOException {
        assertThat(edges(text)).containsExactly("ann-bob", "bob-cy");
        assertThat(warnings).singleElement().asString().contains("taken for a header");
    }

    @ParameterizedTest
    @ValueSource(strings = {"left,right\nann,bob\nbob,cy", "3 5\n1 2\n2 3\n3 1\n1 0\n0 2"})
    void aFirstLineThatMayBeAHeaderIsKeptWithAWarning(String text) throws IOException {
        assertThat(edges(text)).hasSize((int) text.lines().count());
        assertThat(warnings).singleElement().asString().contains("put # before it");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node1 node2\nnode3 node4", "user item\nitem price", "ann bob\n1 2\n2 ann"})
    void nodesThatLookLikeAHeaderAreKept(String text) throws IOException {
        assertThat(edges(text)).hasSize((int) text.lines().count());
    }

    @Test
    void aHeaderStaysOneWhereANodeHasItsName() throws IOException {
        assertThat(edges("source,target\narrow,target")).containsExactly("arrow-target");
    }

    @Test
    void rowNumbersWithoutAHeadingAreRefused() {
        assertThatThrownBy(() -> edges("from to\n1 7 8\n2 8 9"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("If it numbers the rows");
    }

    @Test
    void aNumberWithAnExponentIsTheSameNodeAndEndsAHeader() throws IOException {
        assertThat(edges("a,b\n1e+05,2\n100000,3")).containsExactly("1e+05-2", "100000-3");
        assertThat(NodePairs.keyOf("1e+05")).isEqualTo(NodePairs.keyOf("100000"));
    }

    @Test
    void hexadecimalNamesThatShareAKeyAreRefused() {
        assertThatThrownBy(() -> edges("0e123456 1a2b3c4d\n0e654321 1a2b3c4d"))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("\"0e123456\" and \"0e654321\"");
    }
}
