package org.apache.flink.ml.linalg.typeinfo;

import org.apache.flink.ml.linalg.DenseVector;

/** Takes the place of Flink ML's class of this name: see {@link PortableVectorTypeInfo}. */
public class DenseVectorTypeInfo extends PortableVectorTypeInfo<DenseVector> {
    private static final long serialVersionUID = 1L;

    public static final DenseVectorTypeInfo INSTANCE = new DenseVectorTypeInfo();

    public DenseVectorTypeInfo() {
        super(DenseVector.class, new DenseVectorSerializer());
    }
}
