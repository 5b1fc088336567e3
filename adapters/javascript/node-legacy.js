// Node's url.parse, with querystring as its query decoder.
const legacy = require("url");
const decodeQuery = require("querystring").parse;
