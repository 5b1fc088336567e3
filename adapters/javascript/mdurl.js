// mdurl, called as markdown-it calls it for the target of a link. It refuses nothing.
const mdurl = require("mdurl");

function build(input, component, value) {
  const url = mdurl.parse(input, true);
  const text = asUrlText(component, value);
  if (text === null || component === "segment") return null;
  if (component === "query") url.search = `?k=${text}`;
  else if (component === "fragment") url.hash = `#${text}`;
  else if (!url.slashes || !url.hostname) return null;
  else if (component === "scheme") url.protocol = `${text}:`;
  else if (component === "host") url.hostname = text.replace(/^\[(.*)\]$/, "$1");
  else if (component === "port") url.port = text;
  else if (component === "path") url.pathname = text;
  else url.auth = withCredential(url.auth, component, text);
  return { href: mdurl.format(url) };
}

const adapter = {
  traits: [],
  parse(input) {
    const url = mdurl.parse(input, true);
    return {
      scheme: lessColon(url.protocol),
      userinfo: url.auth,
      host: bracketed(url.hostname),
      port: url.port,
      path: url.pathname ?? "",
      query: after("?", url.search),
      fragment: after("#", url.hash),
      href: mdurl.format(url),
    };
  },
  build,
};
