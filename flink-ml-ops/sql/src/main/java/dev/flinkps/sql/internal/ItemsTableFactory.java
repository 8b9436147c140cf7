package dev.flinkps.sql.internal;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** {@code CREATE TABLE … WITH ('connector' = 'flink-ps-items', 'path' = …)}: a model's items, for {@code VECTOR_SEARCH}. */
public final class ItemsTableFactory implements DynamicTableSourceFactory {
    private static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();

    public ItemsTableFactory() {}

    @Override
    public String factoryIdentifier() {
        return "flink-ps-items";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        String types = DataType.getFieldDataTypes(context.getPhysicalRowDataType())
                .toString()
                .replace(" NOT NULL", "");
        if (!types.equals("[STRING, ARRAY<FLOAT>]")) {
            throw new ValidationException(
                    "A model's items have two columns: a name as a STRING, and an ARRAY<FLOAT>. These are " + types
                            + ".");
        }
        try {
            return new ItemSearch.Source(helper.getOptions().get(PATH));
        } catch (NoClassDefFoundError e) {
            throw new ValidationException("A model's items are for VECTOR_SEARCH, which needs Flink 2.2 or later.", e);
        }
    }
}
