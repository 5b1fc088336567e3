// isWebUri of valid-url.
const validUrl = require("valid-url");

const adapter = {
  shape: "validator",
  parse(input) {
    if (!validUrl.isWebUri(input)) throw new Refusal("isWebUri gives nothing");
    return {};
  },
};
