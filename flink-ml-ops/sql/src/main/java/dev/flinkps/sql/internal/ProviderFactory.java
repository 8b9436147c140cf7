package dev.flinkps.sql.internal;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.ModelProviderFactory;
import org.apache.flink.table.functions.PredictFunction;
import org.apache.flink.table.ml.ModelProvider;
import org.apache.flink.table.ml.PredictRuntimeProvider;
import org.apache.flink.table.types.DataType;

/** {@code CREATE MODEL … WITH ('provider' = 'flink-ps', 'path' = …)}, from Flink 2.1 on. Earlier ones cannot load it, so their jar does not list it. */
public final class ProviderFactory implements ModelProviderFactory {
    private static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();
    private static final ConfigOption<String> ON_BAD_RECORD =
            ConfigOptions.key("on-bad-record").stringType().defaultValue("fail");

    public ProviderFactory() {}

    private record Provider(String path, DataType input, ModelOutput output, boolean skips, Runnable whenPlanned)
            implements PredictRuntimeProvider {
        @Override
        public PredictFunction createPredictFunction(ModelProvider.Context context) {
            whenPlanned.run();
            return new ModelFunction(path, input, input, output, skips);
        }

        @Override
        public ModelProvider copy() {
            return this;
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
        return Set.of(ON_BAD_RECORD);
    }

    @Override
    public ModelProvider createModelProvider(ModelProviderFactory.Context context) {
        FactoryUtil.ModelProviderFactoryHelper helper = FactoryUtil.createModelProviderFactoryHelper(this, context);
        helper.validate();
        String onBadRecord = helper.getOptions().get(ON_BAD_RECORD);
        if (!onBadRecord.matches("fail|null")) {
            throw new ValidationException("'on-bad-record' takes 'fail' or 'null', but is '" + onBadRecord + "'.");
        }
        ModelOutput output = ModelOutput.of(context.getCatalogModel().getResolvedOutputSchema());

        return new Provider(
                helper.getOptions().get(PATH),
                context.getCatalogModel().getResolvedInputSchema().toPhysicalRowDataType(),
                output,
                onBadRecord.equals("null"),
                DistinctModels.setApart(context));
    }
}
