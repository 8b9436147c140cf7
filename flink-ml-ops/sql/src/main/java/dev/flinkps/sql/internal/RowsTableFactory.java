package dev.flinkps.sql.internal;

import java.util.Arrays;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** {@code CREATE TABLE … WITH ('connector' = 'flink-ps', 'path' = …)}: a model's rows, for a lookup join. */
public final class RowsTableFactory implements DynamicTableSourceFactory {
    private static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();
    private static final ConfigOption<String> TABLE =
            ConfigOptions.key("table").stringType().defaultValue("weights");

    public RowsTableFactory() {}

    private record Source(String path, String table, boolean byName) implements LookupTableSource {
        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            if (!Arrays.deepEquals(context.getKeys(), new int[][] {{0}})) {
                throw new ValidationException("A model's rows are looked up by their first column alone.");
            }
            return LookupFunctionProvider.of(new RowLookup(path, table, byName));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "flink-ps rows";
        }
    }

    @Override
    public String factoryIdentifier() {
        return "flink-ps";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(TABLE);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        String types = DataType.getFieldDataTypes(context.getPhysicalRowDataType())
                .toString()
                .replace(" NOT NULL", "");
        if (!types.matches("\\[(STRING|BIGINT), ARRAY<FLOAT>]")) {
            throw new ValidationException(
                    "A model's rows have two columns: a name as a STRING or a key as a BIGINT, and an ARRAY<FLOAT>. These are "
                            + types + ".");
        }
        return new Source(helper.getOptions().get(PATH), helper.getOptions().get(TABLE), types.startsWith("[STRING"));
    }
}
