import io.netty.handler.codec.http.QueryStringDecoder;

/** Netty's QueryStringDecoder. It is meant for a request's target, which has no host and no fragment. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] TRAITS = {
        "empty-is-absent", "no-scheme", "no-userinfo", "no-host", "no-port", "no-fragment",
    };

    static Object[] parse(String input, String base) {
        QueryStringDecoder target = new QueryStringDecoder(input);
        // It calls all before the query the path, and all after it the query.
        Object path = input.startsWith("/") && !input.startsWith("//") ? target.rawPath() : LACKING;
        boolean hasFragment = input.contains("#");
        Object params = hasFragment ? null : params(target.rawQuery(), one -> new QueryStringDecoder("?" + one).parameters());
        return new Object[] {null, null, null, null, path, hasFragment ? LACKING : target.rawQuery(), null, null, params};
    }
}
