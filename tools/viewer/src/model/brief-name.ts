// A demangled C++ name can run to a thousand characters, of which people need about thirty.
// The terminal has the same rules; tests/reports/brief_names.tsv holds both to them.

const LONGEST_KEPT_TEMPLATE = 16;
const OPERATOR = /operator(?:\(\)| [^(]*|[-<>=!+*/%&|^~,[\]]*(?: (?=<))?)/y;

/** Where the <...> or (...) at `start` ends, or -1. Parentheses may hold comparisons. */
function groupEnd(text: string, start: number): number {
  let angles = 0;
  let parentheses = 0;
  for (let at = start; at < text.length; at++) {
    parentheses += Number(text[at] === "(") - Number(text[at] === ")");
    if (parentheses !== 0) continue;
    angles += Number(text[at] === "<") - Number(text[at] === ">");
    if (angles === 0) return at + 1;
  }
  return -1;
}

/**
 * Drops the return type, the parameters and anonymous namespaces. Long template arguments become
 * <…>, unless they are kept: they are often all that tells one GPU kernel from another.
 */
export function briefName(name: string, keepTemplates: boolean): string {
  const text = name.replaceAll("(anonymous namespace)::", "");
  let brief = "";
  let afterReturnType = 0;
  let inName = false;
  let hasParameters = false;
  for (let at = 0, end = 0; at < text.length; at = end) {
    OPERATOR.lastIndex = at;
    if (!inName && OPERATOR.test(text)) {
      end = OPERATOR.lastIndex;
      brief += text.slice(at, end);
      inName = true;
    } else if (inName && text[at] === "<") {
      end = groupEnd(text, at);
      brief += keepTemplates || end - at <= LONGEST_KEPT_TEMPLATE ? text.slice(at, end) : "<…>";
    } else if (inName && text[at] === "(") {
      end = groupEnd(text, at);
      // Only a template's name is given with its return type.
      if (!hasParameters && brief.endsWith(">")) brief = brief.slice(afterReturnType);
      hasParameters = true;
      if (end > 0 && text.startsWith(" const", end)) end += " const".length;
    } else {
      end = at + 1;
      brief += text[at];
      if (text[at] === " ") afterReturnType = brief.length;
      inName = /[\w\]]/.test(text[at]);
    }
    if (end < 0) return name;
  }
  return brief || name;
}
