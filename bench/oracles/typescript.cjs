// @ts-check
// Prints the file-to-file imports of a tree as TypeScript resolves them, one `file<TAB>target` a line.
// Usage: NODE_PATH=FOLDER/node_modules node typescript.cjs TREE, with `typescript` installed in FOLDER.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const root = fs.realpathSync(process.argv[2]);

/** @type {Map<string | undefined, import("typescript").CompilerOptions>} */
const optionsByConfig = new Map();

/** @param {string} file @returns {import("typescript").CompilerOptions} */
function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), (name) => name.startsWith(root) && fs.existsSync(name));
  let options = optionsByConfig.get(config);
  if (!options) {
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    const stated = config ? ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options : {};
    options = { moduleResolution: ts.ModuleResolutionKind.Bundler, ...stated, allowJs: true, resolveJsonModule: true };
    optionsByConfig.set(config, options);
  }
  return options;
}

/** @param {import("typescript").Node} node @returns {import("typescript").Node | undefined} */
function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return node.argument.literal;
  if (!ts.isCallExpression(node)) return undefined;
  const callee = node.expression;
  const loads = callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === "require");
  return loads ? node.arguments[0] : undefined;
}

/** @type {Set<string>} */
const edges = new Set();
const extensions = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const files = fs.readdirSync(root, { recursive: true, withFileTypes: true });
for (const entry of files.filter((entry) => entry.isFile() && extensions.includes(path.extname(entry.name)))) {
  const file = path.join(entry.parentPath, entry.name);
  if (/\/(node_modules|\.[^/]+)\//.test(file.slice(root.length))) continue;
  /** @param {import("typescript").Node} node @returns {void} */
  const visit = (node) => {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteralLike(specifier)) {
      const target = ts.resolveModuleName(specifier.text, file, optionsFor(file), ts.sys).resolvedModule?.resolvedFileName;
      if (target?.startsWith(root + "/") && !target.slice(root.length).includes("/node_modules/")) {
        edges.add(`${path.relative(root, file)}\t${path.relative(root, target)}`);
      }
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, fs.readFileSync(file, "utf8"), ts.ScriptTarget.Latest));
}
console.log([...edges].sort().join("\n"));
