package dev.flinkps.internal.protocol;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.nio.ByteBuffer;

/** Floats as they travel, exactly or compressed. */
public sealed interface Values {
    float[] floats();

    int bytes();

    void write(WireWriter out);

    static Values read(WireReader in) {
        return switch (in.integer()) {
            case 0 -> new Exact(in.floats());
            case 1 -> new Half(in.bytes());
            default -> new TwoBit(in.integer(), Float.intBitsToFloat(in.fixedInt()), in.bytes());
        };
    }

    record Exact(@Override float[] floats) implements Values {
        @Override
        public int bytes() {
            return floats.length * Float.BYTES;
        }

        @Override
        public void write(WireWriter out) {
            out.number(0).floats(floats);
        }
    }

    /** IEEE 754 binary16, rounded to the nearest, with ties to even. */
    record Half(byte[] packed) implements Values {
        /** From here on a value would round to infinity. */
        private static final float TOO_LARGE = 65_520;

        public static Half of(float[] values, String table) {
            ByteBuffer out = ByteBuffer.allocate(values.length * Short.BYTES);
            for (float value : values) {
                float size = Math.abs(value);
                if (size >= TOO_LARGE) {
                    throw new BadInputException("The value " + value + " of table " + table
                            + " is too large for half precision, which ends at 65504.");
                }
                int bits = Float.floatToRawIntBits(size);
                // Below the smallest normal half, halves are the multiples of 2^-24.
                int half = size < 0x1p-14f
                        ? (int) Math.rint(size * 0x1p24)
                        : (bits - (112 << 23) + 0xfff + ((bits >> 13) & 1)) >> 13;
                out.putShort((short) (half | ((Float.floatToRawIntBits(value) >>> 16) & 0x8000)));
            }
            return new Half(out.array());
        }

        @Override
        public float[] floats() {
            ByteBuffer in = ByteBuffer.wrap(packed);
            float[] values = new float[packed.length / Short.BYTES];
            for (int i = 0; i < values.length; i++) {
                short half = in.getShort();
                int bits = half & 0x7fff;
                float size = bits < 0x400 ? bits * 0x1p-24f : Float.intBitsToFloat((bits << 13) + (112 << 23));
                values[i] = half < 0 ? -size : size;
            }
            return values;
        }

        @Override
        public int bytes() {
            return packed.length;
        }

        @Override
        public void write(WireWriter out) {
            out.number(1).bytes(packed);
        }
    }

    /** Each value is 0, the threshold or its negative, as a signed number of two bits. */
    record TwoBit(int count, float threshold, byte[] packed) implements Values {
        public static TwoBit of(float[] values, float threshold) {
            byte[] packed = new byte[(values.length + 3) / 4];
            for (int i = 0; i < values.length; i++) {
                packed[i >> 2] |= (byte) (((int) Math.signum(values[i]) & 3) << (2 * (i & 3)));
            }
            return new TwoBit(values.length, threshold, packed);
        }

        @Override
        public float[] floats() {
            float[] values = new float[count];
            for (int i = 0; i < count; i++) {
                values[i] = threshold * (float) ((packed[i >> 2] << (30 - 2 * (i & 3))) >> 30);
            }
            return values;
        }

        @Override
        public int bytes() {
            return packed.length + Float.BYTES;
        }

        @Override
        public void write(WireWriter out) {
            out.number(2)
                    .number(count)
                    .fixedInt(Float.floatToRawIntBits(threshold))
                    .bytes(packed);
        }
    }
}
