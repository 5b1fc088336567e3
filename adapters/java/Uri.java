import java.net.URI;
import java.net.URISyntaxException;

/** java.net.URI, through its raw accessors. */
class Adapter {
    static final Class<?> REFUSAL = URISyntaxException.class;

    static Object[] parse(String input, String base) throws Exception {
        URI uri = base == null ? new URI(input) : new URI(base).resolve(new URI(input));
        String path = uri.isOpaque() ? uri.getRawSchemeSpecificPart() : uri.getRawPath();
        return new Object[] {
            uri.getScheme(), uri.getRawUserInfo(), uri.getHost(),
            uri.getPort() == -1 ? null : uri.getPort(),
            path, uri.getRawQuery(), uri.getRawFragment(), uri.toString(),
        };
    }
}
