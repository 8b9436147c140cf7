package dev.flinkps.deploy;

class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("flinkps.root"));

    private static String withoutBlanks(String text) {
        return text.replaceAll("\\s", "");
    }

    @Test
    void everyJavaExampleIsCodeThatTheBuildCompiles() throws IOException {
        StringBuilder sources = new StringBuilder();
        try (Stream<Path> files = Files.walk(ROOT.resolve("examples/src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                sources.append(withoutBlanks(Files.readString(file)));
            }
        }
        List<String> examples = new ArrayList<>();
        try (Stream<Path> pages = Stream.concat(Stream.of(ROOT.resolve("README.md")), Files.list(ROOT.resolve("docs")))) {
            for (Path page : pages.toList()) {
                Pattern.compile("```java\n(.*?)```", Pattern.DOTALL).matcher(Files.readString(page)).results().forEach(block -> examples.add(block.group(1)));
            }
        }
        assertThat(examples).isNotEmpty().allMatch(example -> sources.indexOf(withoutBlanks(example)) >= 0);
    }
}
