import org.springframework.web.util.UriComponents;
import org.springframework.web.util.UriComponentsBuilder;
import org.springframework.web.util.UriUtils;

/** Spring's UriComponentsBuilder.fromUriString. Its query parameters stay escaped, so it has no decoder. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] OPERATIONS = {"build"}, TRAITS = {"empty-is-absent"};

    static Object[] parse(String input, String base) {
        return components(UriComponentsBuilder.fromUriString(input).build());
    }

    /** As a record, since `encode` would escape the rest of the URL a second time. */
    static Object[] build(String input, String component, String value) throws Exception {
        UriComponentsBuilder url = UriComponentsBuilder.fromUriString(input);
        UriComponents old = url.build();
        if (old.getHost() == null || !fitsRecord(component, value)) return null;
        switch (component) {
            case "scheme": url.scheme(value); break;
            case "user": case "password": url.userInfo(login(old.getUserInfo(), component, escaped(value))); break;
            case "host": url.host(value); break;
            case "port": url.port(Integer.parseInt(value)); break;
            case "path": url.replacePath(UriUtils.encodePath(value, "UTF-8")); break;
            case "segment": url.pathSegment(UriUtils.encodePathSegment(value, "UTF-8")); break;
            case "query": url.replaceQuery(null).queryParam("k", escaped(value)); break;
            case "fragment": url.fragment(value.isEmpty() ? null : UriUtils.encodeFragment(value, "UTF-8")); break;
            default: return null;
        }
        return components(url.build());
    }

    static Object[] components(UriComponents url) {
        Object port;
        try {
            port = port(url.getPort());
        } catch (IllegalStateException | NumberFormatException refusal) {
            port = REFUSED;
        }
        String opaque = url.getSchemeSpecificPart();
        Object[] values = {
            url.getScheme(), url.getUserInfo(), url.getHost(), port,
            opaque == null ? url.getPath() : opaque, url.getQuery(), url.getFragment(), url.toUriString(), null,
        };
        return opaque == null ? values : lessOpaqueQuery(values);
    }
}
