/** What every adapter inherits: the defaults that it may hide, and help with components. */
class Library {
    static final String SHAPE = "parser";
    static final String[] OPERATIONS = {}; // "join" if `parse` takes a base, and "build"
    static final String[] TRAITS = {};

    // In place of a component: its accessor refuses, or the library has none for this input.
    static final Object REFUSED = new Object(), LACKING = new Object();

    /** For a library that reports a refusal without throwing. */
    static class Refusal extends RuntimeException {
        Refusal(String message) { super(message); }
    }

    /** Null abstains, here and in `parse`. */
    static Object[] build(String input, String component, String value) throws Exception {
        return null;
    }

    static Object port(int number) {
        return number == -1 ? null : number;
    }

    static Object[] components(java.net.URI uri) {
        String path = uri.isOpaque() ? uri.getRawSchemeSpecificPart() : uri.getRawPath();
        return new Object[] {
            uri.getScheme(), uri.getRawUserInfo(), uri.getHost(), port(uri.getPort()),
            path, uri.getRawQuery(), uri.getRawFragment(), uri.toString(), null,
        };
    }
}
