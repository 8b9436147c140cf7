package dev.flinkps.data;

/** Training has reached a loss, a push or a value that is not finite. A lower learning rate may well succeed. */
public class DivergenceException extends BadInputException {
    private static final long serialVersionUID = 1L;

    public DivergenceException(String message) {
        super(message);
    }
}
