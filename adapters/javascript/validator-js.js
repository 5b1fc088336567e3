// isURL of validator.js, with its default options.
const validator = require("validator");

const adapter = {
  shape: "validator",
  parse(input) {
    if (!validator.isURL(input)) throw new Refusal("isURL is false");
    return {};
  },
};
