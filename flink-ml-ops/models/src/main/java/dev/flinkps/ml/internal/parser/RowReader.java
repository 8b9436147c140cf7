package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.DATE_ORDER;
import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.ITEM;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.USER;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.FeatureCells;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.PlainNumber;
import dev.flinkps.ml.internal.table.RowEncoder;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one file or stream into examples, by the format's schema. */
public final class RowReader implements TableParser.Meaning {
    /** In place of a separator, for a format that has numbers of its own. */
    static final char TYPED = '{';

    static final String ONLY_A_LABEL =
            "the record has only an id and a label. To join such records to their impressions, `use a LabelJoin`";

    private final Format format;
    private final Roles roles;
    private final Spellings spellings;
    private final Target target;
    /** Null for a single label. */
    private final @Nullable HeadLabels heads;
    /** Whether each record counts as the label 1. */
    private final boolean impliesLabel;
    /** Whether users have no id, and are known by a history alone. */
    private final boolean userIsHistory;
    /** Whether a click may stray in, as it does where one topic has JSON records of several shapes. */
    private final boolean mayMeetClicks;

    private final @Nullable FeatureCells features;
    private final PlainNumber plain = new PlainNumber();

    private @Nullable TableRow bound;
    private @Nullable RowEncoder encoder;
    private int boundColumns;
    private int label;
    private int weight;
    private int id;
    /** The place of what identifies a click, whether or not the format calls it the id. */
    private int clickId;

    /** In implicit feedback, the places of the user and the item. */
    private int[] pair = {};

    /** The places of the columns whose texts the format asks for. */
    private int[] cellSlots = {};

    private char labelMark;
    private char weightMark;

    /** The cells are the first ones of each column, which may show how the file spells numbers and dates. */
    RowReader(Format format, char separator, Map<String, List<String>> cells) {
        this.format = format;
        roles = Roles.of(format);
        spellings = spellingsOf(roles, separator, cells);
        target = new Target(format, Names::isMissing);
        heads = format.heads().isEmpty() ? null : new HeadLabels(roles, spellings);
        mayMeetClicks = mayMeetClicks(format);
        features = format.featureCells();
        userIsHistory = format.has(FEEDBACK)
                && roles.schema()
                        .column(new UserItemColumns(roles).idOf(USER, List.of()))
                        .filter(column -> column.kind() == Kind.SEQUENCE)
                        .isPresent();
        impliesLabel = format.has(FEEDBACK) && roles.labelNames(List.of()).equals(Roles.USUAL_LABELS);
    }

    static boolean mayMeetClicks(Format format) {
        return format.isJson()
                && !format.labelsComeLater()
                && !format.has(FEEDBACK)
                && (format.labels() == LabelRule.BINARY_OR_NONE || format.labels() == LabelRule.NUMBER_OR_NONE);
    }

    public static RowReader ofTypedValues(Format format) {
        return new RowReader(format, TYPED, Map.of());
    }

    /** For some cells of a record, apart from its label and from its file. */
    public static RowReader ofLooseCells(Format format) {
        return new RowReader(
                format.withFeaturesComingLater().withLabels(LabelRule.OPTIONAL),
                format.isTyped() ? TYPED : '\t',
                Map.of());
    }

    static Spellings spellingsOf(Roles roles, char separator, Map<String, List<String>> cells) {
        List<String> names = List.copyOf(cells.keySet());
        List<String> others = Stream.concat(
                        Stream.of(IGNORE, CATEGORICAL, MULTI, ID, USER, ITEM)
                                .flatMap(setting -> roles.listed(setting, names).stream()),
                        SharedColumns.of(roles, names).stream().flatMap(pair -> Stream.of(pair.column(), pair.owner())))
                .toList();
        return new Spellings(
                separator == TYPED ? '.' : roles.format().decimalMark(Numbers.UNKNOWN),
                roles.format().find(DATE_ORDER).map(order -> order.charAt(0)).orElse('\0'),
                separator,
                cells,
                name -> !others.contains(name) && Spellings.mayHoldAmounts(roles.schema(), name));
    }

    /** Fails at once for a file in which every record would. */
    public void requireColumns(List<String> own, Map<String, String> partitions) {
        List<String> names = Stream.concat(
                        own.stream(), partitions.keySet().stream().filter(name -> !own.contains(name)))
                .toList();
        requireDistinct(own);
        if (format.has(FEEDBACK) && !format.isOnlyScored() && roles.schema().isSampled()) {
            for (Setting<String> owner : UserItemColumns.BOTH) {
                String name = new UserItemColumns(roles).idOf(owner, names);
                if (!names.contains(name)) {
                    throw new BadInputException("There is no column " + BadLine.quoted(name) + " for the "
                            + owner.name() + ", only " + BadLine.quoted(names) + ".");
                }
            }
        }
        requireLabel(names);
        if (format.needsWeights() && roles.weight(names) < 0) {
            throw new BadInputException("There is no column "
                    + BadLine.quoted(format.find(WEIGHT).orElseThrow()) + ", only " + BadLine.quoted(names) + ".");
        }
        SchemaSettler.requireAnyFeature(roles.schema(), names);
        new ExpectedColumns(roles).requireInHeader(names);
    }

    static void requireDistinct(List<String> names) {
        List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
        if (named.stream().distinct().count() < named.size()) {
            throw new BadInputException("Two columns have the same name, among " + BadLine.quoted(names) + ".");
        }
    }

    public boolean lacksLabel(List<String> names) {
        return !format.isOnlyScored() && roles.label(names) < 0 && !impliesLabel && !format.labelsComeLater();
    }

    public void requireLabel(List<String> names) {
        if (lacksLabel(names)) {
            boolean named = !roles.labelNames(names).equals(Roles.USUAL_LABELS);
            throw new BadInputException((named
                            ? "There is no label column "
                                    + BadLine.quoted(roles.labelNames(names).get(0))
                            : "Name the label column with the setting `label`")
                    + ". The columns are " + BadLine.quoted(names) + ".");
        }
    }

    @Override
    public Words words() {
        TableRow empty = new TableRow();
        roles.schema().columns().forEach(column -> empty.addSlot(column.name()));
        try {
            return new RowEncoder(empty, roles.schema(), spellings, format.hasRawNumbers(), List.of(), slot -> false)
                    .encode()
                    .block()
                    .words();
        } catch (BadLine e) {
            throw new IllegalStateException("A row without cells cannot be bad.", e);
        }
    }

    @Override
    public Spellings spellings() {
        return spellings;
    }

    @Override
    public ParsedRecord read(TableRow given) throws BadLine {
        TableRow row = features == null ? given : features.addTo(given);
        if (row != bound || row.names().size() != boundColumns) {
            bind(row);
        }
        if (mayMeetClicks && isClick(row)) {
            throw new BadLine(ONLY_A_LABEL);
        }
        target.clear();
        float[] labels = heads == null ? null : heads.read(row);
        if (labels != null && IntStream.range(0, labels.length).anyMatch(head -> !Float.isNaN(labels[head]))) {
            // The heads have checked theirs, so all that counts here is that there is one.
            target.setLabel(0);
        }
        readTarget(row);
        if (pair.length > 0) {
            readPair(row);
        }
        ParsedRecord example = target.exampleOf(requireNonNull(encoder).encode());
        example.row = row;
        example.spellings = spellings;
        if (labels != null) {
            example.labels = labels;
            example.label = labels[0];
        }
        return format.hasNames() || cellSlots.length > 0 ? example.described(encoder.names(), cellsOf(row)) : example;
    }

    private boolean isClick(TableRow row) {
        return label >= 0
                && clickId >= 0
                && row.hasOnly(slot -> slot == label
                        || slot == clickId
                        || isIncidental(row.names().get(slot)))
                && !row.text(label).isEmpty()
                && !row.text(clickId).isEmpty();
    }

    /** Whether a column says nothing of an impression, as a click's time does not. */
    private boolean isIncidental(String name) {
        return roles.schema()
                .column(name)
                .filter(column -> !column.kind().isFeature() || column.kind() == Kind.TIME)
                .isPresent();
    }

    private List<String> cellsOf(TableRow row) throws BadLine {
        List<String> cells = new ArrayList<>(cellSlots.length);
        for (int slot : cellSlots) {
            try {
                String text = slot < 0 ? "" : single(row, slot);
                String name = Names.ofCell(text);
                Optional<Column> column = name.isEmpty() && !text.isEmpty()
                        ? roles.schema().column(row.names().get(slot))
                        : Optional.empty();
                cells.add(
                        column.filter(known -> known.reading().codes()).isPresent()
                                ? column.get().nameOf(text)
                                : name);
            } catch (BadLine e) {
                throw e.inColumn(format.cells().get(cells.size()));
            }
        }
        return cells;
    }

    private void readTarget(TableRow row) throws BadLine {
        int slot = label;
        try {
            if (heads == null && label >= 0 && target.takesAnyNumber() && row.readPlain(label, plain, false)) {
                target.setLabel(plain.value());
            } else if (heads == null && label >= 0) {
                target.setLabel(single(row, label), labelMark);
            }
            slot = weight;
            if (weight >= 0) {
                target.setWeight(single(row, weight), weightMark);
            }
            slot = id;
            if (id >= 0) {
                target.setId(single(row, id));
            }
        } catch (BadLine e) {
            throw e.inColumn(row.names().get(slot));
        }
    }

    private void readPair(TableRow row) throws BadLine {
        String user = pair[0] < 0 || userIsHistory ? "" : single(row, pair[0]);
        String item = pair[1] < 0 ? "" : single(row, pair[1]);
        if (!format.isOnlyScored() && ((Names.isMissing(user) && !userIsHistory) || Names.isMissing(item))) {
            throw new BadLine("the record has no " + (Names.isMissing(item) ? "item" : "user"));
        }
        target.setId(user.replace('\t', ' ') + "\t" + item);
        if (impliesLabel && (label < 0 || Names.isMissing(row.text(label)))) {
            target.setLabel(1);
        }
    }

    public static String single(TableRow row, int slot) throws BadLine {
        if (row.isList(slot)) {
            throw new BadLine("there must be a single value");
        }
        return row.text(slot);
    }

    private void bind(TableRow row) {
        List<String> names = row.names();
        // JSON may bring a new name in every record, and the roles are settled once they are found.
        boolean fresh = row != bound;
        label = fresh || label < 0 ? roles.label(names) : label;
        weight = fresh || weight < 0 ? roles.weight(names) : weight;
        id = fresh || id < 0 ? roles.id(names) : id;
        clickId = id >= 0 || !mayMeetClicks ? id : names.indexOf("id");
        if (format.has(FEEDBACK)) {
            pair = UserItemColumns.BOTH.stream()
                    .mapToInt(owner -> names.indexOf(new UserItemColumns(roles).idOf(owner, names)))
                    .toArray();
        }
        if (heads != null) {
            heads.bind(names);
        }
        cellSlots = roles.placesOf(format.cells(), names);
        labelMark = markOf(names, label);
        weightMark = markOf(names, weight);
        if (fresh) {
            List<String> ignored = roles.listed(IGNORE, names);
            NewColumns news = roles.schema().isClosed() ? new NewColumns(format) : null;
            encoder = new RowEncoder(
                    row,
                    roles.schema(),
                    spellings,
                    format.hasRawNumbers(),
                    roles.crosses(names),
                    slot -> slot == label
                            || slot == weight
                            || (news != null && news.isLeftOut(names.get(slot)))
                            || (slot == id && roles.schema().placeOf(names.get(slot)) < 0)
                            || ignored.stream().anyMatch(name -> Names.isOrHolds(name, names.get(slot))));
            if (format.hasNames()) {
                encoder.giveNames();
            }
            if (format.isOnlyScored()) {
                encoder.expectRepeats();
            }
        }
        bound = row;
        boundColumns = names.size();
    }

    private char markOf(List<String> names, int slot) {
        return slot < 0 ? Numbers.UNKNOWN : spellings.of(Column.of(names.get(slot), Kind.NUMBER));
    }
}
