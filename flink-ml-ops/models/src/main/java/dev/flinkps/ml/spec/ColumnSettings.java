package dev.flinkps.ml.spec;

import static dev.flinkps.ml.spec.Setting.Trait.SETTLED;
import static dev.flinkps.ml.spec.ValueType.NAMES;
import static dev.flinkps.ml.spec.ValueType.text;
import static dev.flinkps.ml.spec.ValueType.word;

import java.time.Duration;
import java.util.List;

/** The settings that say how records become examples. A column is given by its name, in any case, or by its position from 1. */
public final class ColumnSettings {
    private static final SettingGroup GROUP =
            new SettingGroup(Setting.Trait.KEPT_BY_RESTORE, Setting.Trait.KEPT_BY_WARM_START);

    public static final Setting<String> FORMAT = GROUP.add(
            "format",
            word(
                    "csv",
                    "json",
                    "parquet",
                    "avro",
                    "protobuf",
                    "debezium-json",
                    "criteo",
                    "libsvm",
                    "vw",
                    "libffm",
                    "ratings"),
            "By default the first file's name or its header decides, and a topic's first record if that is JSON. With `schema-registry` it is avro, which reads any of its records. Otherwise it is csv if a column is named, and else libsvm.");
    public static final Setting<String> LABEL = GROUP.add(
            "label",
            text("COLUMN"),
            "By name, or by position from 1. The default is the column called label, class, target, y or click. Several, with commas, give a head each.");
    public static final Setting<List<HeadSpec>> HEADS = GROUP.add(
            "heads",
            HeadSpec.LIST,
            "Named outputs of one model. Each takes label (its column, by default its name), kind (binary, number, class or amount), weight, given (a binary head that it depends on), positive and classes.");
    public static final Setting<String> POSITIVE = GROUP.add(
            "positive",
            text("VALUE"),
            "The label that means 1, where labels are not 1 and 0, true and false, or yes and no.");
    public static final Setting<List<String>> COLUMNS =
            GROUP.add("columns", NAMES, "The names of the columns, for CSV without a header.");
    public static final Setting<List<String>> CATEGORICAL =
            GROUP.add("categorical", NAMES, "Columns whose numbers are names, such as postcodes.");
    public static final Setting<List<String>> NUMERIC =
            GROUP.add("numeric", NAMES, "Columns whose numbers are only amounts.");
    public static final Setting<List<String>> MULTI =
            GROUP.add("multi", NAMES, "Columns of lists, with a separator between their elements.");
    public static final Setting<List<String>> SEQUENCE = GROUP.add(
            "sequence",
            ValueType.pairs("LIST:COLUMN[:LENGTH]", "[^:]+:[^:]+(:\\s*[0-9]{1,9})?"),
            "Histories, oldest first, whose elements share the embeddings of a column, such as watched:video_id. Each keeps its newest 50, or the length, of up to 1000.");
    public static final Setting<List<String>> SHARE = GROUP.add(
            "share",
            ValueType.pairs("COLUMN:COLUMN", "[^:]+:[^:]+"),
            "Columns that use the embeddings of another, such as destination:origin.");
    public static final Setting<List<FeatureSpec>> FEATURES = GROUP.add(
            "features",
            FeatureSpec.LIST,
            "Columns that are computed from earlier events. Each takes one of count (rows, or a label), sum, rate and last (with of), then by, and any of where, half-life and within. They need `time`.");
    public static final Setting<Duration> STEP = GROUP.add(
            "step",
            Spans.TYPE,
            Duration.ofMinutes(1),
            "Time passes in steps of this length for the `features`. An example sees the events of the steps before its own.");
    public static final Setting<List<String>> DATES =
            GROUP.add("dates", NAMES, "Columns of dates or times, which give their hour and weekday.");
    public static final Setting<String> DATE_ORDER = GROUP.add(
            "date-order", word("dmy", "mdy"), "For dates such as 01/02/2024, where the others do not show it.");
    public static final Setting<List<String>> CROSS = GROUP.add(
            "cross",
            NAMES,
            "Two to four columns whose combinations are features too, such as city:hour. In a resume, none drops them all.");
    public static final Setting<List<String>> IGNORE = GROUP.add("ignore", NAMES, "Columns to leave out.");
    public static final Setting<List<String>> MISSING = GROUP.add(
            "missing",
            NAMES,
            "Columns that a file may lack, though training nearly always had them. Their cells then count as empty.");
    public static final Setting<String> ID =
            GROUP.add("id", text("COLUMN"), "Identifies an example, and is no feature.");
    public static final Setting<String> SEPARATOR = GROUP.add(
            "separator",
            text("CHAR").where(mark -> mark.matches("tab|[^\"]"), "one character other than a quote, or tab"),
            "The character between cells, or tab. By default each file shows its own.");
    public static final Setting<String> DECIMAL =
            GROUP.add("decimal", word("point", "comma"), "The decimal sign. By default each file shows its own.");
    public static final Setting<String> NUMBERS = GROUP.add(
            "numbers",
            word("bins", "raw"),
            "In a table, a number gives bins of its magnitude and its logarithm, which suits any scale, or itself. The default is raw for linear, and otherwise bins.");
    public static final Setting<String> WEIGHT = GROUP.add(
            "weight", text("COLUMN"), "Says how often an example counts in training. In LIBSVM it is an index.");
    public static final Setting<List<String>> CLASSES =
            GROUP.add("classes", NAMES, "The labels of softmax, up to 1000. By default they are those in the files.");
    public static final Setting<String> USER = GROUP.add(
            "user",
            text("COLUMN"),
            "For two-tower, the user's id. By default its name shows it, and without a header it is the first column.");
    public static final Setting<String> ITEM =
            GROUP.add("item", text("COLUMN"), "Likewise the item's id, which without a header is the next column.");
    public static final Setting<List<String>> USER_COLUMNS = GROUP.add(
            "user-columns",
            NAMES,
            "For two-tower, further columns that describe the user. By default the sample shows them.");
    public static final Setting<List<String>> ITEM_COLUMNS =
            GROUP.add("item-columns", NAMES, "Likewise for the item, so that a new item can be recommended.");
    public static final Setting<String> FEEDBACK = GROUP.add(
            "feedback", word("implicit"), "Each record says that a user has had an item, as for two-tower.", SETTLED);
    public static final Setting<String> ID_SPELLING =
            GROUP.add("id-spelling", word("any"), "In ratings, 1e+05 and 100000 are one id.", SETTLED);
    public static final Setting<String> FEATURES_TIME = GROUP.add(
            "features-time", text("COLUMN"), "The column of the times by which the `features` are computed.", SETTLED);
    public static final Setting<String> FEATURES_ID = GROUP.add(
            "features-id", text("ID"), "Names the folder in which a saved model has its `features`.", SETTLED);
    public static final Setting<String> SCHEMA = GROUP.add("schema", text("JSON"), "The kind of each column.", SETTLED);

    /** The value of {@link #CROSS} that names none. */
    public static final String NO_CROSS = "none";

    public static final List<Setting<?>> ALL = GROUP.settings();

    /** How one file is spelled, which says nothing about the next. */
    public static final List<Setting<?>> OF_ONE_FILE = List.of(SEPARATOR, DECIMAL);

    /** Which columns describe the user, and which the item. */
    public static final List<Setting<?>> SIDES = List.of(USER, ITEM, USER_COLUMNS, ITEM_COLUMNS);

    /** Those that a stream may change when it is resumed, beside its heads and its features. */
    public static final List<Setting<List<String>>> CHANGEABLE =
            List.of(CATEGORICAL, NUMERIC, MULTI, DATES, SEQUENCE, SHARE, IGNORE, CROSS);

    private ColumnSettings() {}
}
