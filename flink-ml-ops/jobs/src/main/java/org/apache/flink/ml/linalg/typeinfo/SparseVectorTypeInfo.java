package org.apache.flink.ml.linalg.typeinfo;

import org.apache.flink.ml.linalg.SparseVector;

/** Takes the place of Flink ML's class of this name: see {@link PortableVectorTypeInfo}. */
public class SparseVectorTypeInfo extends PortableVectorTypeInfo<SparseVector> {
    private static final long serialVersionUID = 1L;

    public static final SparseVectorTypeInfo INSTANCE = new SparseVectorTypeInfo();

    public SparseVectorTypeInfo() {
        super(SparseVector.class, SparseVectorSerializer.INSTANCE);
    }
}
