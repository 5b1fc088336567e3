// Stops the user's code from resolving or connecting, also where no network namespace can be had.
// It contains honest code that is handed hostile URLs, and cannot see addons or subprocesses.
function raiseBarrier() {
  const [net, dns, dgram] = ["net", "dns", "dgram"].map((name) => require(name));
  const refusal = (code) => Object.assign(new Error(`${code}: refused by urlrift`), { code });

  // http, https, http2, tls and fetch all come through here.
  net.Socket.prototype.connect = function () {
    this.connecting = true; // so that writes wait
    setImmediate(() => this.destroy(refusal("ECONNREFUSED")));
    return this;
  };
  for (const name of ["connect", "send", "sendto"]) {
    dgram.Socket.prototype[name] = () => {
      throw refusal("ECONNREFUSED");
    };
  }

  // As under the Python seal, a name resolves from a script, so a check that looks it up still runs.
  function addressOf(name) {
    const host = String(name).toLowerCase().replace(/\.$/, "");
    if (net.isIP(host)) return host;
    if (/(^|\.)localhost$/.test(host)) return "127.0.0.1";
    const covers = (one) => one === host || (one[0] === "*" && host.endsWith(one.slice(1)));
    if (process.env.URLRIFT_PRIVATE_NAMES?.split(" ").filter(Boolean).some(covers)) return "10.0.0.1";
    // The resolver reads 0x7f.1 as an address, by much the same rules as a URL parser.
    if (/^((0x[0-9a-f]+|\d+)(\.|$)){1,4}$/.test(host) && URL.canParse?.(`http://${host}`)) {
      return new URL(`http://${host}`).hostname;
    }
    if (/^([\w-]{1,63}\.)*[a-z_-][\w-]{0,62}$/.test(host)) return "93.184.216.34";
    throw refusal("ENOTFOUND");
  }
  async function lookup(name, options) {
    const address = addressOf(name);
    const found = { address, family: net.isIP(address) };
    return options?.all ? [found] : found;
  }
  const resolve4 = async (name) => [addressOf(name)];
  const noRecord = async () => Promise.reject(refusal("ENODATA"));
  const withCallback = (query) => (...all) => {
    const callback = all.pop();
    const give = (found) => (found.address ? [found.address, found.family] : [found]);
    query(...all).then((found) => process.nextTick(callback, null, ...give(found)), callback);
  };
  const owners = [dns, dns.Resolver.prototype, dns.promises, dns.promises.Resolver.prototype];
  owners.forEach((owner, n) => {
    for (const name of Object.getOwnPropertyNames(owner)) {
      if (!/^(lookup|resolve|reverse)/.test(name)) continue;
      const query = { lookup, resolve4, resolve: resolve4 }[name] ?? noRecord;
      owner[name] = n < 2 ? withCallback(query) : query;
      if (n < 2) owner[name][require("util").promisify.custom] = query;
    }
  });
  require("module").syncBuiltinESMExports();
}
