import java.net.MalformedURLException;
import java.net.URL;

/** java.net.URL. Never compare one or put it in a set: that looks its host up in DNS. */
class Adapter {
    static final Class<?> REFUSAL = MalformedURLException.class;

    @SuppressWarnings("deprecation")
    static Object[] parse(String input, String base) throws Exception {
        URL url = base == null ? new URL(input) : new URL(new URL(base), input);
        return new Object[] {
            url.getProtocol(), url.getUserInfo(), url.getHost(),
            url.getPort() == -1 ? null : url.getPort(),
            url.getPath(), url.getQuery(), url.getRef(), url.toExternalForm(),
        };
    }
}
