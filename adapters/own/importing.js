// Loads the user's file or package, as CommonJS or as an ES module.
const Module = require("module");
const nodePath = require("path");
const { pathToFileURL } = require("url");

const anchorIn = (folder) => nodePath.join(folder, "anchor.js");

// From now on, `import` looks for one package from `folder`, whoever asks.
function redirectImports(name, folder) {
  if (!Module.register) throw new Error("this needs Node.js 18.19, 20.6 or later");
  const hooks = `
    const [name, parentURL] = ${JSON.stringify([name, pathToFileURL(anchorIn(folder))])};
    const inside = new URL("node_modules/", parentURL).href;
    export function resolve(specifier, context, next) {
      const matches = (specifier + "/").startsWith(name + "/");
      const stays = !matches || context.parentURL?.startsWith(inside);
      return next(specifier, stays ? context : { ...context, parentURL });
    }`;
  Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
}

// Gives the version of the release that every `require` and `import` of the package now gets.
function pin(name, folder) {
  const modules = nodePath.join(folder, "node_modules");
  const anchor = Object.assign(new Module(anchorIn(folder)), { filename: anchorIn(folder) });
  anchor.paths = [modules];
  const resolveFilename = Module._resolveFilename;
  Module._resolveFilename = function (request, parent, ...rest) {
    const stays = !`${request}/`.startsWith(`${name}/`) || parent?.filename?.startsWith(modules);
    return resolveFilename.call(this, request, stays ? parent : anchor, ...rest);
  };
  redirectImports(name, folder);
  return require(nodePath.join(modules, name, "package.json")).version;
}

function versionHere(name) {
  const folders = Module.createRequire(anchorIn(process.cwd())).resolve.paths(name) ?? [];
  const manifests = folders.map((folder) => nodePath.join(folder, name, "package.json"));
  const found = manifests.find(require("fs").existsSync);
  return found ? require(found).version : "";
}

// TypeScript or JSX, through the transpiler in `folder`. It checks no types and writes no file.
function importTranspiled(file, folder) {
  const { createJiti } = Module.createRequire(anchorIn(folder))("jiti");
  const load = (tsconfigPaths) => createJiti(file, { fsCache: false, jsx: true, tsconfigPaths });
  let loader;
  try {
    loader = load(true);
  } catch {
    loader = load(false); // tsconfig.json extends a package that is not installed
  }
  return loader.import(file);
}

// What a file's path, or `npm:` and a package, exports; and the version of that package.
async function importScript(script, pinned, folder) {
  if (folder && !pinned) return [await importTranspiled(script, folder), ""];
  if (!script.startsWith("npm:")) return [await import(pathToFileURL(script)), ""];
  const specifier = script.slice("npm:".length);
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  let file;
  try {
    file = Module.createRequire(anchorIn(process.cwd())).resolve(specifier);
  } catch {
    if (name !== pinned) redirectImports(name, process.cwd()); // it exports only to `import`
  }
  const isPath = file && nodePath.isAbsolute(file);
  return [await import(isPath ? pathToFileURL(file) : specifier), versionHere(name)];
}

// The export at a dotted name, and the object that it is a member of.
function exported(namespace, name) {
  // CommonJS puts its exports under `default`, and a compiled ES module does so once more.
  for (const start of [namespace, namespace.default, namespace.default?.default]) {
    let [owner, value] = [undefined, start];
    for (const key of name.split(".")) [owner, value] = [value, value?.[key]];
    if (typeof value === "function") return [value, owner];
  }
  return [];
}

function callable(namespace, name) {
  const [value, owner] = exported(namespace, name);
  if (!value) return undefined;
  const source = Function.prototype.toString.call(value);
  const call = /^class\b/.test(source) ? (...all) => new value(...all) : value.bind(owner);
  return Object.assign(call, { source });
}
