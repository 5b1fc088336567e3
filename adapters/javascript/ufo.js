// ufo, the URL helpers of Nuxt and Nitro. It refuses nothing.
const ufo = require("ufo");

// Pair by pair, because the object that it returns forgets their order.
const pairs = (query) => query.split("&").flatMap((one) => Object.entries(ufo.parseQuery(`&${one}`)));

// Early releases lack some of these.
function withComponent(input, component, value) {
  const { search, host } = ufo.parseURL(input);
  if (component === "query" && !search) return ufo.withQuery?.(input, { k: value }); // it only adds
  if (component === "fragment" && !/^#?$/.test(value)) return ufo.withFragment?.(input, value);
  const isScheme = component === "scheme" && host && asUrlText(component, value);
  return isScheme && ufo.withProtocol?.(input, `${value}://`);
}

const adapter = {
  traits: [],
  parse(input) {
    const url = ufo.parseURL(input);
    const { hostname, port } = url.host ? ufo.parseHost(url.host) : {};
    return {
      scheme: lessColon(url.protocol),
      userinfo: url.auth || null,
      host: hostname, // decoded: there is no raw accessor
      port,
      path: url.pathname,
      query: after("?", url.search),
      fragment: after("#", url.hash),
      params: pairs(after("?", url.search) ?? ""),
      href: ufo.stringifyParsedURL?.(url),
    };
  },
  build(input, component, value) {
    const href = !/\p{Cs}/u.test(value) && withComponent(input, component, value);
    return href ? { href } : null;
  },
};
