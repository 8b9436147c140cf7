package org.apache.flink.ml.linalg.typeinfo;

import org.apache.flink.ml.linalg.Vector;

/** Takes the place of Flink ML's class of this name: see {@link PortableVectorTypeInfo}. */
public class VectorTypeInfo extends PortableVectorTypeInfo<Vector> {
    private static final long serialVersionUID = 1L;

    public static final VectorTypeInfo INSTANCE = new VectorTypeInfo();

    public VectorTypeInfo() {
        super(Vector.class, new VectorSerializer());
    }
}
