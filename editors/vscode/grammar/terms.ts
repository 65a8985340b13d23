// The tokens inside a statement.

import { include, type Rule, scope, token } from "./rule";
import { NAME, NUMBER, oneOf, QUOTED, re, TERMINATOR, VARIABLE } from "./spelling";

export const comment = token("comment.line.semicolon", ";.*");

export const continuation: Rule = {
  match: re`(\\)[ \t]*(;.*)?\n`,
  captures: { 1: scope("punctuation.separator.continuation"), 2: scope("comment.line.semicolon") },
};

export const quoted: Rule = {
  ...scope("string.quoted.double"),
  begin: '"',
  end: re`"|(?=\n)`,
  // Any other backslash stands for itself.
  patterns: [token("constant.character.escape", re`\\(?:["\\nrt\n]|u\{\h+\})`)],
};

/** A name that no other rule takes is passed over whole, so that nothing is found inside it. */
export const plainName: Rule = { match: NAME };

export const predicate = token("entity.name.function", re`${NAME}(?=[ \t]*\()`);

/** The colon of `count(x)(rain : n)` follows no column. */
const namedColumn: Rule = {
  match: re`(?<=[(,]|^)(?<!\)\()[ \t]*(${NAME}|${QUOTED})(?=[ \t]*:(?!:))`,
  captures: { 1: scope("variable.other.property") },
};

const BOUND_NAMES = re`[ \t]*\([^(){}]*\)`;
const TERM_ENDS = re`[ \t]*(?:[,)}:=]|${TERMINATOR})`;

/** Most keywords are names too, and what follows tells which is meant. */
const keywords = [
  token("keyword.other.connective", oneOf("and or")),
  token("keyword.other.connective", re`${oneOf("nand nor xor iff")}(?=[ \t]*\{)`),
  token("keyword.other.connective", re`${oneOf("andor thresh unproven")}(?=[ \t]*\()`),
  token("keyword.other.quantifier", re`${oneOf("all nexists")}(?=[ \t]*\()`),
  token("keyword.other.quantifier", re`forall(?=${BOUND_NAMES}[ \t]*[(\n])`),
  token("keyword.other.fold", re`${oneOf("count sum product min max mean")}(?=${BOUND_NAMES}\()`),
  token("keyword.control.conditional", re`${oneOf("if")}(?!${TERM_ENDS}|[ \t]*\((?!.*\bthen\b))`),
  token("keyword.control.conditional", re`(?<=[\s)]|^)(?<![,>] )${oneOf("then else")}(?!${TERM_ENDS})`),
];

const operators = [
  token("keyword.operator.arrow", re`<=>|&=>|=>|(?<=[\s)}])(?:v|[0-9]+)=>`),
  token("keyword.operator.draw", "::"),
  token("keyword.operator.comparison", "!=|<=|>=|[=<>]"),
  token("keyword.operator.logical", "~"),
];

export const term: Rule = {
  patterns: [
    namedColumn,
    ...include("comment", "continuation", "quoted"),
    ...operators,
    token("variable.language.blank", re`\??${oneOf("_")}`),
    token("variable.other", VARIABLE),
    token("constant.numeric", NUMBER),
    token("constant.other.wff", oneOf("wff[0-9]+")),
    ...keywords,
    predicate,
    plainName,
    token("keyword.operator.arithmetic", "[-+*/]"),
    token("punctuation.separator", "[,:]"),
  ],
};
